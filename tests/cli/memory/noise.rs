//! A young memory, in which every word looks rare, stays silent through ordinary prompts. The sets are model-labelled.

use super::FOLDER;
use crate::work::world::World;

/// A kind, a title, a body and a file, as a finished change leaves them.
type Captured = [&'static str; 4];

const MEMORIES: [&[Captured]; 4] = [
    &[
        [
            "decision",
            "add the tests to the parser's test file",
            "because it is small\n\nChosen for: Test the parser",
            "tests/test_parser.py",
        ],
        [
            "rejected",
            "a new test file",
            "because the helpers are in the old one\n\nRejected for: Test the parser",
            "tests/test_parser.py",
        ],
        [
            "decision",
            "rename the class and update its imports",
            "because nobody else uses it\n\nChosen for: Rename the class",
            "README.md",
        ],
        [
            "rejected",
            "a deprecated alias",
            "because the docs would need both names\n\nRejected for: Rename the class",
            "README.md",
        ],
    ],
    &[
        [
            "decision",
            "a ledgerly export command",
            "because scripts need CSV\n\nChosen for: Export invoices from ledgerly",
            "ledgerly/invoice.py",
        ],
        [
            "rejected",
            "an option of ledgerly list",
            "because its output is a table\n\nRejected for: Export invoices from ledgerly",
            "ledgerly/invoice.py",
        ],
        [
            "solution",
            "Fix the wrong invoice",
            "Root cause: a typo in the loop's condition, so the function returns an error value",
            "ledgerly/invoice.py",
        ],
        [
            "decision",
            "invoice amounts in integer cents",
            "because floats round\n\nChosen for: Invoice totals",
            "ledgerly/invoice.py",
        ],
        [
            "rejected",
            "Pandas",
            "because it is a large dependency\n\nRejected for: Invoice totals",
            "ledgerly/invoice.py",
        ],
    ],
    &[
        [
            "decision",
            "добавить тесты в файл парсера",
            "потому что их мало\n\nChosen for: Тесты парсера",
            "src/Parser.kt",
        ],
        [
            "rejected",
            "отдельный класс для тестов",
            "потому что он не нужен\n\nRejected for: Тесты парсера",
            "src/Parser.kt",
        ],
        [
            "solution",
            "Опечатка в README",
            "Root cause: пример в документации не обновили после рефакторинга",
            "README.md",
        ],
    ],
    &[
        [
            "decision",
            "a helper function",
            "because the logic is repeated\n\nChosen for: Validate the config",
            "src/CartViewModel.kt",
        ],
        [
            "rejected",
            "a new dependency",
            "because a string check will do\n\nRejected for: Validate the config",
            "src/CartViewModel.kt",
        ],
    ],
];

const ORDINARY: [&str; 30] = [
    "add tests for the parser",
    "rename the class",
    "fix the typo in the README",
    "looks good, commit that",
    "run the tests",
    "write a unit test for this function in a new file",
    "update the docs and the README",
    "remove the unused imports",
    "extract a helper function",
    "bump the dependencies",
    "why does this function return an error value?",
    "rename CartViewModel to BasketViewModel",
    "what does ledgerly do?",
    "add a version command to ledgerly",
    "fix the invoice list",
    "add a field to the Invoice class",
    "refactor the loop and fix the condition",
    "добавь тесты для парсера",
    "переименуй класс",
    "исправь опечатку в README",
    "всё хорошо, закоммить",
    "запусти тесты",
    "обнови документацию и README",
    "убери лишние импорты",
    "вынеси это в отдельную функцию",
    "обнови зависимости",
    "почему функция возвращает ошибку?",
    "добавь в ledgerly команду version",
    "поправь список в Invoice",
    "напиши тест на этот класс",
];

fn project_with(memory: &[Captured]) -> World {
    let world = World::at("ledgerly", "generic");
    for (number, [kind, title, body, file]) in memory.iter().enumerate() {
        let text = format!("---\nkind: {kind}\ntitle: {title:?}\npaths: [{file:?}]\n---\n{body}\n");
        world.put(&format!("{FOLDER}/e{number}.md"), &text);
        world.put(file, "");
    }
    world
}

fn recalled(world: &World, prompt: &str) -> Vec<String> {
    world.listed(&["search", "--recall", "-"], prompt, "title")
}

#[test]
fn common_words_alone_recall_nothing() {
    let mut noise = Vec::new();
    for world in MEMORIES.map(project_with) {
        let found = ORDINARY.map(|prompt| (prompt, recalled(&world, prompt)));
        noise.extend(found.into_iter().filter(|(_, titles)| !titles.is_empty()).map(|found| format!("{found:?}")));
    }
    assert!(noise.is_empty(), "{} prompts: {noise:#?}", noise.len());
}

#[test]
fn a_small_memory_still_answers_its_own_subjects() {
    let world = project_with(MEMORIES[1]);
    for (prompt, title) in [
        ("let's use pandas for the report", "Pandas"),
        ("давай возьмём Pandas", "Pandas"),
        ("keep the invoice amounts as floats, not cents", "invoice amounts in integer cents"),
    ] {
        assert_eq!(recalled(&world, prompt), [title], "{prompt}");
    }
    assert!(world.titles("ledgerly command").contains(&"a ledgerly export command".into()));
}
