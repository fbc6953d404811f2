//! The one reader of "Task N" headings, for plans, other tools' task lists and imported plans.

use super::markdown::{self, Line};

pub struct TaskHeading<'a> {
    pub level: usize,
    /// The number as it is written, such as `3`, `1.2` or `2a`.
    pub label: &'a str,
    pub title: &'a str,
    /// ralphex may write "Iteration" for "Task".
    is_iteration: bool,
    pub is_english: bool,
}

impl<'a> TaskHeading<'a> {
    /// Reads a heading like `### ✅ Task #2: Title`, at any level or all in bold.
    pub fn of(line: &'a Line) -> Option<Self> {
        let (level, words) = line.heading()?;
        let words = from_first_letter(words);
        // A ticked box may stand before the word.
        let words = from_first_letter(markdown::after_word(words, "x]").unwrap_or(words));
        let iteration = markdown::after_word(words, "iteration");
        let numbered =
            iteration.or_else(|| after_task_word(words))?.trim_start().trim_start_matches(['#', '№']).trim_start();
        let (label, rest) = numbered.split_at(label_length(numbered)?);
        Some(Self {
            level,
            label,
            title: markdown::after_separator(rest),
            is_iteration: iteration.is_some(),
            is_english: iteration.or(markdown::after_word(words, "task")).is_some(),
        })
    }

    /// The task's id in a plan of ours, which knows only whole numbers and no iterations.
    pub fn id(&self) -> Option<u32> {
        self.label[..digits(self.label)].parse().ok().filter(|_| !self.is_iteration)
    }
}

/// The id of the task that `line` opens in a plan of ours.
pub fn task_id(line: &Line) -> Option<u32> {
    TaskHeading::of(line)?.id()
}

fn after_task_word(text: &str) -> Option<&str> {
    const WORDS: &str = "task задача задание завдання tarea tarefa tâche aufgabe compito zadanie taak görev 任务 任務 タスク 작업 태스크";
    let (word, rest) = text.split_at(text.find(|letter: char| !letter.is_alphabetic())?);
    WORDS.split(' ').any(|known| known == word.to_lowercase()).then_some(rest)
}

fn from_first_letter(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphabetic())
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn label_length(text: &str) -> Option<usize> {
    let whole = Some(digits(text)).filter(|length| *length > 0)?;
    let mut end = whole;
    while let Some(more @ 1..) = text[end..].strip_prefix('.').map(digits) {
        end += 1 + more;
    }
    end += usize::from(text[end..].starts_with(|c: char| c.is_ascii_alphabetic()));
    // In "Task 1.2FA login", all that follows the first number is the title.
    Some(if text[end..].starts_with(char::is_alphanumeric) { whole } else { end })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_gives_its_label_id_and_title() {
        for (text, expected) in [
            ("### Task 1: Add it", Some(("1", Some(1), "Add it"))),
            ("## ✅ TASK #12 — Add it", Some(("12", Some(12), "Add it"))),
            ("### [x] **Task 3.** Add it", Some(("3", Some(3), "Add it"))),
            ("**Task 2a: Add it**", Some(("2a", Some(2), "Add it"))),
            ("#### Task 1.2. Add it", Some(("1.2", Some(1), "Add it"))),
            ("### Task 1.2FA login", Some(("1", Some(1), "2FA login"))),
            ("### Iteration 4: Add it", Some(("4", None, "Add it"))),
            ("### Задача № 2. Add it", Some(("2", Some(2), "Add it"))),
            ("### 任务1：Add it", Some(("1", Some(1), "Add it"))),
            ("### Tasks", None),
            ("### Task list", None),
            ("Task 1: prose", None),
            ("~~~\n### Task 1: code", None),
        ] {
            let lines = markdown::lines_of(text);
            let found = TaskHeading::of(lines.last().unwrap());
            assert_eq!(found.map(|found| (found.label, found.id(), found.title)), expected, "{text}");
        }
    }
}
