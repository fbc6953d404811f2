//! What can be asked for, and the other senses of its words.

use gatewalk_shell::GitKind;

use super::phrases::Phrases;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Commit,
    Branch,
    Push,
    PullRequest,
    Amend,
    Merge,
    Rebase,
    Pull,
    CherryPick,
    Revert,
    Tag,
    Stash,
    DeleteBranch,
    SkipPlanning,
}

pub const PULL_REQUEST: Phrases = Phrases(
    "pr mr pull|merge_request pull-request merge-request пр мр пр-ку пиар пулреквест пуллреквест пул-реквест \
     пулл-реквест мерж-реквест мердж-реквест пул|пулл|мерж|мердж_реквест",
);

impl Action {
    /// Each request of git, with the kind of command that it asks for.
    pub const KINDS: [(Self, GitKind); 13] = [
        (Self::Commit, GitKind::Commit),
        (Self::Branch, GitKind::Branch),
        (Self::Push, GitKind::Push),
        (Self::PullRequest, GitKind::PullRequest),
        (Self::Amend, GitKind::Amend),
        (Self::Merge, GitKind::Merge),
        (Self::Rebase, GitKind::Rebase),
        (Self::Pull, GitKind::Pull),
        (Self::CherryPick, GitKind::CherryPick),
        (Self::Revert, GitKind::Revert),
        (Self::Tag, GitKind::Tag),
        (Self::Stash, GitKind::Stash),
        (Self::DeleteBranch, GitKind::DeleteBranch),
    ];

    pub fn git() -> impl Iterator<Item = Self> {
        Self::KINDS.into_iter().map(|(action, _)| action)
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
            Self::Amend => "amend amending --amend аменд* амендить",
            Self::Merge => "merge merging мерж мержи мерджи мержить мерджить сливай вливай",
            Self::Rebase => "rebase rebasing ребейз*",
            Self::Pull => "pull pulling пулль подтягивай",
            Self::CherryPick => "cherry-pick cherry-picking черрипик*",
            Self::Revert => "revert reverting откатывай реверт*",
            Self::Tag => "tag tags tagging тег тега тегов теги тегай",
            Self::Stash => "stash stashing стеш*",
            Self::DeleteBranch => "delete|remove|keep_the|this|that_branch удаляй_ветку ветку_не_удаляй",
            Self::SkipPlanning => "plan spec planning план спеку планирование",
        })
    }

    /// Things that take the same verb, and have nothing to do with git.
    pub fn other_senses(self) -> Phrases {
        Phrases(match self {
            Self::Commit => {
                "transaction* stored_procedure begin tx txn rollback offset offsets mutation writes inserts \
                 транзакци* оффсет* офсет* мутаци*"
            }
            Self::Push => {
                "stack backstack queue array image images registry notification* стек* бэкстек* очеред* массив* образ \
                 образа уведомлени*"
            }
            Self::Branch | Self::DeleteBranch => {
                "else null case expression statement conditional enum dispatcher* thread услови* случа* кейс* поток*"
            }
            Self::PullRequest => "browser браузер*",
            Self::Merge => {
                "else_branch function* method* class classes file files helper* list lists map maps функци* метод* класс* \
                 файл*"
            }
            Self::Pull | Self::Tag => "image images docker registry metric* span образ образа докер*",
            Self::Rebase => "index indices indexes address* offset* url urls",
            Self::Amend | Self::CherryPick | Self::Revert | Self::Stash => "",
            Self::SkipPlanning => "subscription* paywall billing pricing tier rspec flaky подписк* тариф*",
        })
    }

    /// Subjects in which the verb often has another sense.
    pub fn other_fields(self) -> Phrases {
        Phrases(match self {
            Self::Commit => {
                "database db cursor connection sql row rows session kafka consumer fragment* editor prefs preferences \
                 sharedpreferences vuex store бд базу базе базы сесси* фрагмент*"
            }
            Self::Push => {
                "docker container screen route navigator device emulator adb apk server production prod event events \
                 list item element value button metrics firebase fcm nuget gem ecr gcr npm pypi helm kafka redis \
                 докер* кафк* контейнер* экран* устройств* эмулятор* сервер* прод событи* список элемент* значени* \
                 кнопк*"
            }
            Self::Branch | Self::DeleteBranch => "switch_block when_block if_block parser_rule tree дерев*",
            Self::PullRequest => "template шаблон*",
            Self::SkipPlanning => "user users customer* query пользовател* запрос*",
            Self::Amend | Self::Merge | Self::Rebase | Self::Pull | Self::CherryPick => "",
            Self::Revert | Self::Tag | Self::Stash => "",
        })
    }
}
