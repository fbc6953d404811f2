//! The grammar of one request: a verb, an object that git could take, and what may follow them.

use super::assent::COURTESY;
use super::pasted::QUOTED;
use super::phrases::{self, Phrases, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Commit,
    Branch,
    Push,
    PullRequest,
    SkipPlanning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// The grammar accounts for every word.
    Plain,
    /// It starts as a request, and goes on in words that the grammar does not know.
    Loose,
}

/// What may come before the verb of a request.
pub const LEAD: Phrases = Phrases(
    "please pls plz kindly now just also so then next finally afterwards only first let's lets go_ahead \
     can|could|would|will_you can|could_u you_can|may i_want|need_you_to i'd_like_you_to time_to \
     пожалуйста плиз теперь просто также еще потом затем сразу только сначала тогда заодно ну все давай давайте \
     можешь можете можно надо нужно пора прошу мог_бы_ты",
);
const TAIL: Phrases = Phrases(
    "now right_now|away too as_well also again afterwards for_me|us already only locally there so_far \
     without_pushing без_пуша туда сейчас сразу тоже еще_раз уже только локально",
);

const COMMIT: Phrases = Phrases(
    "commit git_commit run|do_git_commit make|create|do_a|one|the_commit make|create_a_new|separate|single|git_commit \
     make|create_commit закоммить закомить закоммитьте закоммитить закомитить закоммитим закоммитишь закоммиться \
     закоммитай закоммити коммить комить коммитить коммитим коммитни комитни коммитнуть коммитай коммит \
     сделай|сделайте|сделать|сделаем|сделаешь|создай|создать|делай|оформи_коммит|комит|commit \
     сделай|создай_отдельный|новый|один_коммит зафиксируй_изменения|правки",
);
const PUSH: Phrases = Phrases(
    "push git_push run|do_git_push do_a_push запушь запуш запуши запушьте запушить запушим запушишь запушай пушни \
     пушнуть пушь пуш пушить пушим пушай сделай|сделайте|сделать|делай_пуш|push",
);
const PRONOUN: Phrases = Phrases(
    "it this that these those them everything all all_of_it|this|that both the_rest what_you|we_have|did|changed \
     what's_staged|there the_files_you_touched|changed|edited only_the_files_you_touched|changed|edited \
     это это_дело все его ее их остальное что_есть как_есть",
);
const DETERMINER: Phrases = Phrases(
    "the this that these those my your our all both only just current latest staged local last new \
     эти этот эту это мои свои наши все только текущие текущую последние последний",
);
const WORK: Phrases = Phrases(
    "change changes fix fixes work edits diff patch refactor refactoring cleanup rename commit commits branch \
     изменения правки правку фикс исправление исправления рефакторинг работу задачу коммит коммиты ветку",
);
/// What can be committed, and would be pushed in other senses too.
const FILES: Phrases =
    Phrases("file files code tests docs readme result progress lockfile файл файлы код тесты результат ридми");
const MESSAGE: Phrases = Phrases(
    "with_message with_a|the|this_message with_a|the|this_commit_message \
     with_a_good|short|clear|sensible|proper|descriptive|meaningful|decent_message \
     with_a_good|short|clear|sensible|proper|descriptive|meaningful|decent_commit_message \
     separately together as_is as|in_one_commit as|in_a_single|separate_commit to|in_git \
     с_сообщением|комментарием с_нормальным|понятным|коротким|осмысленным_сообщением|описанием отдельно \
     одним|отдельным_коммитом в_гит|git",
);
const REMOTE: Phrases = Phrases(
    "up upstream origin to_origin|remote|upstream|github|gitlab|bitbucket to_the_remote|repo|pr|mr to_my_fork \
     в|на_origin|ориджин|гитхаб|гитлаб|github|gitlab|ремоут|remote|репозиторий|репу",
);
const TOWARDS: Phrases = Phrases("to on onto into against from off off_of в на от из");
const TRUNK: Phrases = Phrases("main master develop trunk мастер мастера мейн мейна мэйн девелоп");
const BRANCH_PREFIX: Phrases = Phrases("feature/* feat/* fix/* bugfix/* hotfix/* release/* chore/*");
const THIS_BRANCH: Phrases = Phrases("this|my|the_branch the_current|same_branch эту|текущую|мою_ветку ветку");

const NEW_BRANCH: Phrases = Phrases(
    "create|make|start|cut|open|checkout_a_branch \
     create|make|start|cut|open|checkout|use_a_new|feature|separate|fresh|git_branch \
     create|make_a_new_feature|git_branch create|make_branch create|make_new_branch check_out_a_new_branch branch_off \
     создай|создайте|создать|создадим|сделай|сделать|заведи|завести|отведи_ветку|бранч|branch \
     создай|создайте|создать|сделай|заведи_новую|отдельную|новый_ветку|бранч",
);
const SWITCH: Phrases = Phrases(
    "switch_to switch_back|over_to checkout check_out git_checkout|switch \
     переключись|переключиться|перейди|перейти|вернись_на|в чекаутни",
);
const BRANCH_NOUN: Phrases = Phrases("branch ветку бранч");
/// Where work can be put.
const ON_NEW_BRANCH: Phrases = Phrases(
    "on|to|onto|in|into_a_new|separate|fresh|feature_branch on|to|onto|in_a_new_feature_branch on|onto_a_branch \
     on|to|onto|in_its_own_branch в|на_новую|отдельную|новой|отдельной_ветку|ветке",
);
const PUT: Phrases =
    Phrases("put move do work fix implement вынеси перенеси положи сделай делай работай исправь почини");
const CALLED: Phrases = Phrases("called named с_именем|названием под_названием");
const FOR: Phrases = Phrases("for with для под с");

const OPEN: Phrases = Phrases(
    "open open_up create make raise submit file send put_up открой откройте открыть откроем создай создайте создать \
     сделай сделать заведи оформи оформить",
);
const NEW: Phrases = Phrases("a an new draft новый драфт черновой");
pub const PULL_REQUEST: Phrases = Phrases(
    "pr mr pull|merge_request pull-request merge-request пр мр пиар пулреквест пуллреквест пул-реквест пулл-реквест \
     мерж-реквест мердж-реквест пул|пулл|мерж|мердж_реквест",
);
const AS_DRAFT: Phrases = Phrases(
    "with_a_description|summary with_a_short|good|brief|proper_description|summary с_описанием as_a_draft as_draft \
     for_review on_github|gitlab на_ревью как_драфт|черновик",
);

const SKIP_PLANNING: Phrases = Phrases(
    "no_plan|spec|planning|ceremony no_plan|spec|planning_needed|necessary|required no_plan|spec_is_needed \
     no_need_for_a|the_plan|spec no_need_for_planning|plan|spec no_need_to_plan no_need_to_write|make_a_plan|spec \
     skip_the_plan|spec|planning|process|ceremony|workflow|brainstorm|brainstorming skip_planning|plan|brainstorming \
     skip_the_planning_step|phase without_a|any_plan|spec without_planning|plan with_no_plan|spec \
     don't|dont_plan don't|dont_need|write|make_a_plan|spec do_not_write|make_a_plan|spec \
     i|we|you_don't|dont_need|want_a_plan|spec don't|dont_bother_with_a|the_plan|spec don't|dont_bother_planning \
     без_плана|спеки|спецификации|планирования|церемоний без_всяких_планов|спек \
     план|спека|спецификация|планирование_не_нужен|нужна|нужно план|плана|спеку|спеки_не_надо \
     не_надо|нужно|нужен|нужна_план|плана|спека|спеки|планировать не_пиши|составляй_план|спеку \
     не_надо|нужно_писать|составлять_план|спеку пропусти_план|планирование|спеку обойдемся_без_плана|спеки",
);
const DO: Phrases = Phrases(
    "do|fix|implement|write|change|build_it|this|that make_the_change сделай делай исправь поправь почини реализуй это",
);
const THIS_TIME: Phrases =
    Phrases("here this this_time for_this for_this_one or_spec|plan or_a_spec|plan тут здесь на_этот_раз для_этого");

/// After the verb, these show that it was a noun or an idiom.
const NOT_AN_OBJECT: Phrases = Phrases(
    "message messages hash history hook hooks template templates description title comment comments button id log is \
     was are were has does doesn't fails failed broke broken works rejected nothing to_memory to_a|an|using yourself \
     back сообщени* шаблон* описани* не ничего рано пока_рано|не поздно сломал* упал* прошел приходит пришел был",
);
/// What makes an unknown object worth asking about.
const GIT_WORDS: Phrases = Phrases(
    "it this that everything changes fix branch commit* origin remote upstream github gitlab main master tag tags -* \
     if when once after later tomorrow or это все его изменения правки ветк* коммит* мастер если когда после потом \
     позже завтра или",
);

impl Action {
    pub const GIT: [Self; 4] = [Self::Commit, Self::Branch, Self::Push, Self::PullRequest];

    /// How well `words`, which start at the verb, ask for this.
    pub fn fit(self, words: Words) -> Option<Fit> {
        let (object, rest) = match self {
            Self::Commit => COMMIT.strip(words).map(|object| (object, after_work(object, self)))?,
            Self::Push => PUSH.strip(words).map(|object| (object, after_work(object, self)))?,
            Self::Branch => (words, after_branch(words)?),
            Self::PullRequest => after_pull_request(words).map(|rest| (rest, rest))?,
            Self::SkipPlanning => {
                let rest = SKIP_PLANNING.strip(DO.skip(words))?;
                return phrases::skip_any(&[THIS_TIME, TAIL, COURTESY, LEAD, DO], rest)
                    .is_empty()
                    .then_some(Fit::Plain);
            }
        };
        let is_other_sense = self.other_senses().is_in(object) || self.other_fields().is_in(object);
        if self.skip_tail(rest).is_empty() {
            return Some(if is_other_sense { Fit::Loose } else { Fit::Plain });
        }
        let is_numbered = rest.first().is_some_and(|word| word.starts_with('#') || is_hash_or_number(word));
        let is_unlike_git = match self {
            Self::Push => !GIT_WORDS.is_in(object) && !object.iter().any(|word| word.starts_with(QUOTED)),
            _ => is_numbered,
        };
        (!is_other_sense && !is_unlike_git && !NOT_AN_OBJECT.starts(rest)).then_some(Fit::Loose)
    }

    fn skip_tail(self, mut words: Words<'_>) -> Words<'_> {
        let own: &[Phrases] = match self {
            Self::Commit => &[MESSAGE, ON_NEW_BRANCH, TAIL, COURTESY],
            Self::Push => &[REMOTE, ON_NEW_BRANCH, TAIL, COURTESY],
            Self::PullRequest => &[AS_DRAFT, TAIL, COURTESY],
            Self::Branch | Self::SkipPlanning => &[TAIL, COURTESY],
        };
        loop {
            let rest = phrases::skip_any(own, words);
            let has_moved = rest.len() < words.len();
            let named = match self {
                Self::Commit => Phrases("as -m -am").strip(rest).or(has_moved.then_some(rest)).and_then(after_quoted),
                Self::Push => has_moved.then(|| after_branch_name(rest)).flatten(),
                _ => FOR.strip(rest).and_then(|work| after_object(work, self)),
            };
            let called = || CALLED.strip(rest).and_then(|name| name.get(1..));
            match named.or_else(called).or_else(|| TOWARDS.strip(rest).and_then(after_branch_name)) {
                Some(next) => words = next,
                None => return rest,
            }
        }
    }

    /// Words that name the action, in a request or not.
    pub fn mentions(self) -> Phrases {
        Phrases(match self {
            Self::Commit => {
                "commit commits committing коммит коммита коммитов коммить коммитить комить закоммить закоммитить \
                 коммитим"
            }
            Self::Push => "push pushing force-push пуш пуша пушь пушить пушай пушим запушь запушить",
            Self::Branch => "branch branches branching ветку ветки ветка веток бранч переключайся",
            Self::PullRequest => PULL_REQUEST.0,
            Self::SkipPlanning => "plan spec planning план спеку планирование",
        })
    }

    /// Things that take the same verb, and have nothing to do with git.
    pub fn other_senses(self) -> Phrases {
        Phrases(match self {
            Self::Commit => "transaction* tx txn rollback offset offsets mutation транзакци* оффсет* офсет* мутаци*",
            Self::Push => {
                "stack backstack queue array image images registry notification* стек* бэкстек* очеред* массив* образ \
                 образа уведомлени*"
            }
            Self::Branch => {
                "else null case expression statement conditional enum dispatcher* thread услови* случа* кейс* поток*"
            }
            Self::PullRequest => "browser браузер*",
            Self::SkipPlanning => "subscription* paywall billing pricing tier rspec flaky подписк* тариф*",
        })
    }

    /// Subjects in which the verb often has another sense.
    pub fn other_fields(self) -> Phrases {
        Phrases(match self {
            Self::Commit => {
                "database db sql row rows session kafka consumer fragment* editor prefs preferences sharedpreferences \
                 vuex store бд базу базе базы сесси* фрагмент*"
            }
            Self::Push => {
                "docker container screen route navigator device emulator adb apk server production prod event events \
                 list item element value button metrics firebase fcm nuget gem докер* контейнер* экран* устройств* \
                 эмулятор* сервер* прод событи* список элемент* значени* кнопк*"
            }
            Self::Branch => "switch_block when_block if_block parser_rule tree дерев*",
            Self::PullRequest => "template шаблон*",
            Self::SkipPlanning => "user users customer* query пользовател* запрос*",
        })
    }
}

fn after_work(words: Words<'_>, action: Action) -> Words<'_> {
    let words = phrases::skip_any(&[COURTESY], words);
    after_object(words, action).or_else(|| after_branch_name(words)).unwrap_or(words)
}

/// What follows "it", "the parser fix" or "README.md".
fn after_object(words: Words<'_>, action: Action) -> Option<Words<'_>> {
    let noun = DETERMINER.skip(words);
    let after_noun = |words| match action {
        Action::Commit => WORK.strip(words).or_else(|| FILES.strip(words)).or_else(|| after_file_name(words)),
        _ => WORK.strip(words),
    };
    // One or two unknown words may say which work is meant.
    let is_description = |count: &usize| noun.len() < words.len() && !noun.iter().take(*count).any(is_function_word);
    let described = [2, 1].into_iter().filter(is_description).find_map(|count| after_noun(noun.get(count..)?));
    let pronoun = Some(PRONOUN.skip(words)).filter(|rest| rest.len() < words.len());
    [described, after_noun(noun), pronoun].into_iter().flatten().min_by_key(|rest| rest.len())
}

fn is_function_word(word: &String) -> bool {
    Phrases("to of in on for from with without after before except not no the a all my your в на без после кроме не")
        .starts(std::slice::from_ref(word))
}

fn after_file_name(words: Words<'_>) -> Option<Words<'_>> {
    let (name, rest) = words.split_first()?;
    let (_, extension) = name.rsplit_once('.')?;
    extension.chars().all(|c| c.is_ascii_alphabetic()).then_some(rest)
}

fn after_quoted(words: Words<'_>) -> Option<Words<'_>> {
    words.split_first().filter(|(word, _)| word.starts_with(QUOTED)).map(|(_, rest)| rest)
}

/// What follows words that can only be a branch.
fn after_branch_name(words: Words<'_>) -> Option<Words<'_>> {
    let name = Phrases("the").skip(words);
    let before_noun = || name.get(1..).and_then(|noun| BRANCH_NOUN.strip(noun));
    let after_noun = || BRANCH_NOUN.strip(name).and_then(|name| after_identifier(name).or_else(|| TRUNK.strip(name)));
    let known = || [TRUNK, BRANCH_PREFIX, THIS_BRANCH].iter().find_map(|names| names.strip(words));
    after_noun().or_else(before_noun).or_else(known)
}

fn after_identifier(words: Words<'_>) -> Option<Words<'_>> {
    let (name, rest) = words.split_first()?;
    (name.contains(['/', '-', '_', QUOTED]) && !name.starts_with('-')).then_some(rest)
}

fn after_branch(words: Words<'_>) -> Option<Words<'_>> {
    let verbs = [PUT, COMMIT, PUSH, SWITCH];
    let put = || {
        let object = verbs.iter().find_map(|verb| verb.strip(words))?;
        let place = after_object(object, Action::Commit).unwrap_or(object);
        ON_NEW_BRANCH.strip(place).or_else(|| ON_NEW_BRANCH.strip(words.get(1..)?))
    };
    match NEW_BRANCH.strip(words).or_else(put) {
        Some(rest) => Some(after_identifier(rest).unwrap_or(rest)),
        None => SWITCH.strip(words).and_then(after_branch_name),
    }
}

fn after_pull_request(words: Words<'_>) -> Option<Words<'_>> {
    let noun = NEW.skip(OPEN.strip(words)?);
    // "Open the PR" may ask to look at one, so it is left with a word that no grammar takes.
    let is_existing = || Phrases("the").strip(noun).is_some_and(|noun| PULL_REQUEST.covers(noun));
    match PULL_REQUEST.strip(noun) {
        None if is_existing() => Some(if Phrases("open").starts(words) { noun } else { &[] }),
        rest => rest,
    }
}

fn is_hash_or_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_hexdigit()) && word.bytes().any(|byte| byte.is_ascii_digit())
}
