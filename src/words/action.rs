//! What can be asked for, and the other senses of its words.

use super::phrases::Phrases;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Commit,
    Branch,
    Push,
    PullRequest,
    SkipPlanning,
}

pub const PULL_REQUEST: Phrases = Phrases(
    "pr mr pull|merge_request pull-request merge-request пр мр пр-ку пиар пулреквест пуллреквест пул-реквест \
     пулл-реквест мерж-реквест мердж-реквест пул|пулл|мерж|мердж_реквест",
);

impl Action {
    pub const GIT: [Self; 4] = [Self::Commit, Self::Branch, Self::Push, Self::PullRequest];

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
            Self::Commit => {
                "transaction* stored_procedure tx txn rollback offset offsets mutation \
                 транзакци* оффсет* офсет* мутаци*"
            }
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
                 list item element value button metrics firebase fcm nuget gem ecr gcr npm pypi helm kafka redis \
                 докер* кафк* контейнер* экран* устройств* эмулятор* сервер* прод событи* список элемент* значени* \
                 кнопк*"
            }
            Self::Branch => "switch_block when_block if_block parser_rule tree дерев*",
            Self::PullRequest => "template шаблон*",
            Self::SkipPlanning => "user users customer* query пользовател* запрос*",
        })
    }
}
