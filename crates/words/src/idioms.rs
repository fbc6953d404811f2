//! The ways to ask for git work without git's own verb. `means` matches them.

use super::action::Action::{self, *};
use super::phrases::Phrases;

/// A verb, its object, and the place that the object goes to. With no `verbs` or no `places`, none is needed.
pub struct Idiom {
    pub action: Action,
    pub verbs: Phrases,
    pub object: Object,
    pub places: Phrases,
}

/// What the object has to be. "It" will do for one of git's things if the prompt has named such a thing before.
#[derive(Clone, Copy)]
pub enum Object {
    Nothing,
    Anything,
    /// The changes in hand, or the branch that holds them.
    Work,
    Commit,
    Branch,
    Trunk,
    /// One word, which may be the name of a branch.
    Name,
    PullRequest,
    Stash,
    Version,
    /// The message of a commit.
    Message,
    /// Words that put the thing nowhere, unlike "the token in a cookie".
    Unplaced,
    /// The same, in a prompt that speaks of git.
    UnplacedBesideGit,
    /// No object, in a prompt that speaks of git.
    NothingBesideGit,
    /// No object, after an order that only git takes. «Отправь» alone may be about a build or a report.
    NothingAfterGitOrder,
    /// No object, after the person has said that a push failed.
    NothingAfterRejectedPush,
    /// A name such as `old-export`, in a prompt that speaks of git.
    NameBesideGit,
}

const fn idiom(action: Action, verbs: &'static str, object: Object, places: &'static str) -> Idiom {
    Idiom { action, verbs: Phrases(verbs), object, places: Phrases(places) }
}

/// A merge and a rebase both bring a branch up to date.
const CATCHING_UP: &str = "bring get catch sync update";
const WITH_TRUNK: &str = "up_to_date_with_<trunk> up_with_<trunk> with|from_<trunk>";
const INTO_TRUNK: &str = "into_<trunk> back_into_<trunk> into_this_one|branch into_ours в_<trunk> обратно_в_<trunk>";
const SHIPPING: &str = "ship_it|both ship_the|this_branch";
const STRAIGHT_TO_TRUNK: &str = "can|may_go_straight|directly_to|on|into_<trunk> можно_сразу|прямо_в_<trunk>";
const SQUASHING: &str = "squash combine схлопни склей объедини";
const INTO_ONE: &str = "into_one|1 into_one_commit into_a_single_commit together в_один в_один_коммит";
const MERGING: &str = "fold land bring get roll squash залей|заливай_это|ее|ветку вливай влей подлей слей сливай";
const MAKING_A_BRANCH: &str =
    "create make make_me start cut open spin_off|up stack need i_need set_up создай заведи отведи начни сделай нужна";

pub const IDIOMS: &[Idiom] = &[
    idiom(Commit, "check", Object::Work, "in"),
    idiom(Commit, "", Object::Nothing, "that|this|it_needs_committing"),
    idiom(Commit, "check_in фиксируй зафиксируй", Object::Work, ""),
    idiom(
        Commit,
        "record save snapshot put store checkpoint get запиши занеси сохрани сохраним положи закинь зафиксируй фиксируй",
        Object::Work,
        "in|into|to_git в_гит|гите|git|историю|коммит",
    ),
    idiom(
        Commit,
        "do put wrap lock save record add group split break bundle turn roll fold pop finish land keep checkpoint sort \
         оформи добавь разбей раздели разложи зафиксируй фиксируй сохрани положи залей",
        Object::Anything,
        "as|with|in|into_a|another_commit as|with|in|into_a_new|wip|single|separate|second|follow-up|fresh|fixup_commit \
         into|in_*_commits into_another_one на_*_коммиты на_.._коммитов по_коммитам по_*_коммитам отдельным|новым|вторым|одним_коммитом",
    ),
    idiom(Commit, "оформи зафиксируй фиксируй сохрани положи залей закинь кинь добавь", Object::Work, "коммитом"),
    idiom(Commit, "commit commit_it|this|that", Object::Nothing, "as_chore|fix|feat|docs|refactor|wip"),
    idiom(Commit, "add", Object::Nothing, "a|another_commit a_new|second|follow-up_commit"),
    idiom(
        Amend,
        "put add fold squash squeeze tack roll slip include amend move get stick throw sneak tuck drop work merge pop bundle lump добавь допиши докинь \
         закинь положи влей включи прицепи приклей подклей засунь",
        Object::Anything,
        "in|into|to|onto_the|that|your|my_same|last|previous|top|latest_commit into|to|onto_that_commit into|to|onto_that_last_commit \
         into|to|onto_the_commit_you_just_made в_тот|этот_же_коммит в_последний|прошлый|предыдущий_коммит \
         к_предыдущему|прошлому|последнему к_предыдущему|прошлому|последнему_коммиту в_сообщение_последнего_коммита_..",
    ),
    idiom(
        Amend,
        "",
        Object::Nothing,
        "same_commit in|into_the_same_commit допиши_в_предыдущий|прошлый tack_it_onto_the_last|previous_one сообщение_коммита_перепиши|поправь|исправь_.. в_тот|этот_же_коммит",
    ),
    idiom(
        Amend,
        "drop remove take убери выкинь",
        Object::Anything,
        "from|of_that_commit from|of_the_last_commit из_последнего_коммита",
    ),
    idiom(Amend, "fold squash", Object::Work, "into_the_*_commit into_the_*_*_commit"),
    idiom(Amend, "amend reword", Object::Commit, ""),
    idiom(Amend, "redo", Object::Nothing, "the|that_commit the_last_commit"),
    idiom(Amend, "amend", Object::Nothing, "it|that_to|in_.. without_.. the_commit_message_.. the_message so_.."),
    idiom(Amend, "fix change correct rewrite reword поправь исправь перепиши поменяй", Object::Message, ""),
    idiom(Amend, "change", Object::Message, "to_.."),
    idiom(
        Amend,
        "change fix correct rewrite поменяй исправь поправь перепиши",
        Object::Nothing,
        "последний_коммит the_last_commit_message_.. the_message_of|on_the_last_commit_.. сообщение_последнего_коммита_..",
    ),
    idiom(
        Push,
        "send ship get put back share publish upload throw отправь отправляй залей заливай закинь выложи выкладывай выложить отправить залить дошли скинь",
        Object::Work,
        "to|on|onto_origin|github|gitlab to|on|onto_the_remote to|on|onto_the_remote|pr_branch to_my_fork|github|gitlab \
         to_their|his|her_branch на_origin|гитхаб|гитлаб|удаленку|ремоут в_origin|гитлаб|гитхаб в_удаленную_ветку в_удаленный_репозиторий в_ту_же_ветку в_тот_же_pr|пр|mr|мр",
    ),
    idiom(Commit, "", Object::Nothing, SHIPPING),
    idiom(Push, "", Object::Nothing, SHIPPING),
    idiom(Commit, "", Object::Unplaced, STRAIGHT_TO_TRUNK),
    idiom(Push, "", Object::Unplaced, STRAIGHT_TO_TRUNK),
    idiom(Push, "залей заливай отправь отправляй", Object::NothingAfterGitOrder, ""),
    idiom(Push, "try_again retry попробуй_еще_раз попробуй_снова", Object::NothingAfterRejectedPush, ""),
    idiom(
        Push,
        "publish_it|both|them get_it|them|everything_up get_it_all_up выложи_ее|их|его опубликуй",
        Object::NothingAfterGitOrder,
        "",
    ),
    idiom(
        Push,
        "",
        Object::NothingAfterGitOrder,
        "на_origin|сервере|ремоуте_обнови на_origin|сервере|ремоуте_тоже_обнови",
    ),
    idiom(Push, "отправь|отправляй|залей_все|это отправь отправляй залей", Object::NothingAfterGitOrder, "на_сервер"),
    idiom(Branch, "switch_to переключись_на перейди_на|в", Object::Branch, ""),
    idiom(DeleteBranch, "", Object::NothingAfterGitOrder, ".._branch_can_go"),
    idiom(DeleteBranch, "delete|remove|drop_it", Object::NothingBesideGit, "locally on_origin"),
    idiom(ForcePush, "force-push force_push форспушни форспуш форс-пушни", Object::Work, ""),
    idiom(
        ForcePush,
        "push запушь пушни пушь",
        Object::Work,
        "with_force|lease|--force-with-lease|force-with-lease --force|--force-with-lease форсом с_форсом|force-with-lease|--force-with-lease",
    ),
    idiom(Push, "send", Object::Work, "up"),
    idiom(Push, "", Object::NothingBesideGit, "up_on|to_origin|github|gitlab в_origin"),
    idiom(Push, "put get", Object::Work, "up_on_its|their_own_branch up_on_a_.._branch"),
    idiom(ForcePush, "force форсни", Object::NothingBesideGit, ""),
    idiom(ForcePush, "push_-f пуш_с_форсом можно_форсом можно_с_форсом", Object::Nothing, ""),
    idiom(Push, "get put", Object::Branch, "up"),
    idiom(
        Push,
        "publish публикуй опубликуй отправляй отправь залей заливай выложи выкладывай",
        Object::Nothing,
        "the|this_branch ветку тег",
    ),
    idiom(Push, "update refresh обнови", Object::Nothing, "the_pr|mr|remote_branch ветку_на_origin|гитхабе|сервере"),
    idiom(
        Push,
        "",
        Object::Nothing,
        "ветку_на_origin|гитхабе|сервере_обнови ветку_на_origin|гитхабе|сервере_тоже_обнови",
    ),
    idiom(Push, "", Object::Anything, "can_go_to_origin can_go_.._up_to_origin|<trunk>"),
    idiom(
        Pull,
        "get bring sync update catch refresh обнови синхронизируй актуализируй",
        Object::Work,
        "up_to_date_with_origin|upstream up_to_date_with_the_remote with|from_origin|remote|upstream \
         with|from_the_remote с|из_origin|сервера|ремоута|гитхаба|удаленки",
    ),
    idiom(
        Pull,
        "grab get pull стяни забери подтяни",
        Object::Nothing,
        "latest the_latest the_latest_changes|<trunk> latest_changes|<trunk> whatever_landed_.. whatever's|what's_new_on|from_origin|<trunk> whatever|what_*_pushed_.. the_new_stuff последнее обновления изменения свежее \
         последние|свежие|его|ее|их_изменения свежий|актуальный_<trunk> their|his|her_changes|fix_in",
    ),
    idiom(Pull, "get|bring_me|us", Object::NothingBesideGit, "up_to_date"),
    idiom(Pull, "bring get", Object::Trunk, "up_to_date"),
    idiom(Pull, "bring sync pull", Object::Work, "down down_to_my_local_.."),
    idiom(
        Pull,
        "pull",
        Object::Nothing,
        "their|his|her_changes|fix|fixes his hers theirs it|those|them_in_first those|them_in it_all_in so_.. to_pick|get_..",
    ),
    idiom(Pull, "update sync refresh обнови актуализируй", Object::Trunk, ""),
    idiom(Merge, "bring get", Object::Trunk, "up_to_date_with_this|my|our|the_branch up_to_date_with_<side-branch>"),
    idiom(Merge, CATCHING_UP, Object::Branch, WITH_TRUNK),
    idiom(Rebase, CATCHING_UP, Object::Branch, WITH_TRUNK),
    idiom(Pull, "подтяни стяни", Object::UnplacedBesideGit, ""),
    idiom(Pull, "sync_up обновись синканись", Object::Nothing, ""),
    idiom(Merge, MERGING, Object::Work, INTO_TRUNK),
    idiom(Merge, "заливай залей", Object::PullRequest, "в_<trunk> в_<trunk>_сквошем"),
    idiom(Merge, MERGING, Object::Name, INTO_TRUNK),
    idiom(Merge, "merge вмержи", Object::UnplacedBesideGit, ""),
    idiom(Merge, "merge", Object::UnplacedBesideGit, "in"),
    idiom(Merge, "fast-forward", Object::Trunk, "to_it|<branch>"),
    idiom(Merge, "вмержи смержи влей", Object::Nothing, "туда_* в_нее_<branch>"),
    idiom(Merge, "put", Object::Branch, "into_<trunk>"),
    idiom(Merge, "принимай прими", Object::PullRequest, ""),
    idiom(Merge, "pull", Object::Branch, "in in_here into_this_one|branch into_ours"),
    idiom(Merge, "land", Object::Work, "on|onto_<trunk>"),
    idiom(Merge, "land", Object::Nothing, "it|this|that|them"),
    idiom(Merge, "merge land мержи мерджи смержи замержи вливай влей сливай", Object::PullRequest, ""),
    idiom(Merge, "мержи мерджи смержи замержи вливай влей сливай", Object::Anything, "сквошем"),
    idiom(Merge, "подмержи влей смержи", Object::Anything, "ко_мне к_нам к_нам_в_ветку туда_мою_фичу|ветку"),
    idiom(
        Rebase,
        "replay move put пересади перенеси",
        Object::Work,
        "on_top_of_<branch> on_top_of_.._<branch> на_свежий|актуальный_<trunk>",
    ),
    idiom(Rebase, "put|replay|move_mine|ours_on_top_of_hers|his|theirs|that", Object::Work, ""),
    idiom(Rebase, "replay", Object::Commit, "onto_it|<branch>"),
    idiom(
        Rebase,
        "replay put get move stack",
        Object::Commit,
        "on_top on_top_of_it|that|hers|his|theirs on_top_of_her|his|their_*",
    ),
    idiom(CherryPick, "pluck backport cherry-pick cherry_pick черрипикни черипикни", Object::Commit, ""),
    idiom(CherryPick, "bring_in|over bring_over_just|only перенеси перенеси_туда|сюда", Object::Commit, ""),
    idiom(
        CherryPick,
        "bring grab take apply port copy carry pick забери возьми",
        Object::Commit,
        "over over_here here into_ours to|onto_<branch> to|onto_this|our_branch from_.._branch from_<branch> сюда из_<branch>",
    ),
    idiom(CherryPick, "backport бэкпортни", Object::Anything, "to_.._branch to_<branch>|<version>"),
    idiom(Revert, "revert back_out откати ревертни", Object::Commit, ""),
    idiom(Revert, "back roll", Object::Commit, "out back back_on_<trunk>"),
    idiom(Revert, "revert откати", Object::Commit, "on_<branch> отдельным_коммитом"),
    idiom(Revert, "undo отмени", Object::Commit, "with_a_new_commit новым_коммитом"),
    idiom(
        Tag,
        "put stick slap add create cut make ставь поставь повесь создай",
        Object::Version,
        "on_it|head|<hash>|<trunk> on_this|that_commit on_the_last_commit на_.._коммит на_него|head|<hash>|<trunk>",
    ),
    idiom(Tag, "ставь поставь повесь", Object::Commit, "<version> тег_<version>|<name> *_тег_<version>|<name>"),
    idiom(Tag, "mark", Object::Anything, "as_v0*|v1*|v2*|v3*|v4*|v5*|v6*|v7*|v8*|v9*"),
    idiom(Tag, "mark", Object::Commit, "with_a|an_.._tag"),
    idiom(Tag, "mark", Object::Anything, "with_a_tag_<name>|<version>|called|named_.."),
    idiom(Tag, "create make cut put", Object::Nothing, "an_annotated_.._tag a_lightweight|signed_tag a_<version>_tag"),
    idiom(Stash, "shelve", Object::Work, ""),
    idiom(Stash, "shelve", Object::Nothing, "my_.."),
    idiom(Stash, "stash", Object::Unplaced, ""),
    idiom(Stash, "спрячь", Object::Nothing, "локальные|мои_правки|изменения"),
    idiom(Stash, "pop", Object::Work, "back"),
    idiom(
        Stash,
        "stash park shelve",
        Object::Nothing,
        "any_leftovers any|my_.._changes|edits|tweaks|stuff the_uncommitted_*",
    ),
    idiom(Stash, "put park save move shelve", Object::Anything, "in|into|to_a|the_stash"),
    idiom(Stash, "", Object::Anything, "can_wait|go_in|into_a|the_stash"),
    idiom(Stash, "отложи убери", Object::Work, "в_сторону|сторонку пока_в_сторону|сторонку"),
    idiom(Stash, "убери спрячь отложи положи закинь", Object::Anything, "в_стеш|стэш|stash"),
    idiom(
        Stash,
        "pop apply reapply re-apply restore достань доставай верни возвращай накати восстанови",
        Object::Stash,
        "",
    ),
    idiom(Stash, "bring_back get_back", Object::Stash, ""),
    idiom(Stash, "bring get take", Object::Stash, "back out"),
    idiom(
        DeleteBranch,
        "delete remove drop kill nuke bin prune clean_out get_rid_of удали удаляй снеси грохни прибей прибери",
        Object::Branch,
        "",
    ),
    idiom(
        DeleteBranch,
        "",
        Object::Nothing,
        ".._ветку|ветки_.._удали|удаляй|снеси|грохни|прибей|прибери|убери .._ветку_.._можно_удалять|удалить|сносить|снести",
    ),
    idiom(DeleteBranch, "delete remove prune clean_out|up", Object::Anything, "that|which_are_.._merged"),
    idiom(DeleteBranch, "delete удали грохни снеси", Object::Nothing, "the_old_*_branch_after фичеветку"),
    idiom(
        Branch,
        MAKING_A_BRANCH,
        Object::Nothing,
        "a_*_branch a_branch a_branch_<name> another_branch новую_ветку *-ветку под_.._веточку ветка новая|отдельная_ветка <side-branch> от_.._ветку_<name>",
    ),
    idiom(Branch, MAKING_A_BRANCH, Object::Name, "from|off_here|<branch> от_<branch>"),
    idiom(Branch, "work put start keep работай делай чини", Object::Work, "on|в_<side-branch> on_a|an_<name>_branch"),
    idiom(Branch, "give", Object::Work, "a_separate|new_branch its_own_branch"),
    idiom(Branch, "get take put верни переключи", Object::Work, "on|onto|to_a_new_branch"),
    idiom(
        Branch,
        "hop jump flip get go take|move_me get_me|us|yourself верни_меня|нас переключи_меня",
        Object::Nothing,
        "on|onto|to|на_<branch> .._over|back_to|on_<branch> back_to_<branch> on|onto|to_.._branch",
    ),
    idiom(Branch, "check_out checkout", Object::Nothing, "its|their|his|her|that_branch"),
    idiom(Branch, "i_need|want_to_get|go|switch_back_to", Object::Branch, ""),
    idiom(Branch, "check_it_out_locally", Object::NothingBesideGit, ""),
    idiom(Branch, "switch move", Object::Branch, "over over_to_it to_it"),
    idiom(
        PullRequest,
        "put send выстави выставь выставляй отправь",
        Object::Work,
        "up_for_review на_ревью_пулреквестом",
    ),
    idiom(PullRequest, "turn make", Object::Work, "into_a_pr|mr into_a_pull|merge_request"),
    idiom(PullRequest, "pr", Object::Nothing, "it|this|that it|this|that_to|into|against_* time"),
    idiom(PullRequest, "get have", Object::Nothing, "a_pr|mr_open|up a_pull_request"),
    idiom(PullRequest, "time_for set_up", Object::Nothing, "a|the_pr|mr a|the_*_pr|mr_into_<trunk>"),
    idiom(
        PullRequest,
        "",
        Object::Nothing,
        "its_own_pr|mr .._can_have_its_own_pr|mr draft_pr|mr pr|mr|пр|мр_повесь|открой|создай|заведи",
    ),
    idiom(PullRequest, "создай открой сделай", Object::Nothing, "запрос_на_слияние_.."),
    idiom(Commit, "make", Object::Work, "a_fixup|wip|separate|new_commit"),
    idiom(Commit, "", Object::Nothing, ".._тоже_закоммить это_тоже_в_коммит результат_закоммить_.."),
    idiom(Push, "update", Object::NothingAfterGitOrder, "the_remote origin"),
    idiom(
        Push,
        "update обнови",
        Object::Branch,
        "on_origin|github|gitlab on_the_remote на_сервере|origin|ремоуте|ориджине",
    ),
    idiom(Push, "закинь отправь залей", Object::Work, "в_ту|эту_же_ветку_на_сервер|origin"),
    idiom(Push, "отправь отправляй залей", Object::Branch, "на_сервер"),
    idiom(Push, "отправь отправляй", Object::Work, "туда_же еще_раз_на_origin"),
    idiom(Push, "залей заливай отправь", Object::Work, "в_<trunk> прямо_в_<trunk>"),
    idiom(Push, "", Object::Nothing, "в_удаленную_ветку"),
    idiom(Rebase, SQUASHING, Object::Commit, INTO_ONE),
    idiom(Rebase, SQUASHING, Object::Branch, "into|to_one|a_commit into|to_a_single_commit в_один_коммит"),
    idiom(Rebase, "squash_it|them_down", Object::NothingBesideGit, ""),
    idiom(Rebase, "bring get catch", Object::Branch, "up_to_date_with_it up_with_it"),
    idiom(Merge, "bring get catch", Object::Branch, "up_to_date_with_it up_with_it"),
    idiom(Merge, MERGING, Object::Name, "в_эту|текущую|мою_ветку"),
    idiom(
        Commit,
        "",
        Object::Nothing,
        "в_коммит коммит_отдельно отдельными|разными_коммитами двумя|тремя_.._коммитами",
    ),
    idiom(Stash, "park", Object::Nothing, "my_.._edit|edits"),
    idiom(
        Revert,
        "revert ревертни откати",
        Object::Nothing,
        "the_last_merge|commit последний_мерж|мердж the_.._upgrade|bump",
    ),
    idiom(Revert, "revert", Object::PullRequest, ""),
    idiom(Tag, "tag", Object::Anything, "as_<version>|<name>"),
    idiom(Tag, "tag", Object::Unplaced, "<version>|<name>"),
    idiom(Tag, "tag", Object::Nothing, "<name> the_tip_of_<branch>_<version>"),
    idiom(
        Tag,
        "put set create cut give_it|this",
        Object::Nothing,
        "a|the_tag_<name>|<version>_.. a_tag_on_.. an_annotated_tag_.. signed_tags_..",
    ),
    idiom(Tag, "отметь пометь", Object::Anything, "тегом_<name>|<version>"),
    idiom(Tag, "create make cut", Object::Nothing, "a|an_signed|annotated_<version>_tag <version>_tag"),
    idiom(
        Branch,
        "",
        Object::Nothing,
        "own_branch branch_first a_branch_for_the_.. .._нужна_.._ветка .._давай_отдельную|новую_ветку new_branch_for_.. .._давай_делать_в_отдельной|новой_ветке это_в_отдельную|новую_ветку сделай_мне_ветку_.. на_<trunk>",
    ),
    idiom(Branch, "put move", Object::Anything, "on|onto|to_a_branch_named|called_*"),
    idiom(Branch, "делать делай", Object::Work, "в_новой|отдельной_ветке"),
    idiom(PullRequest, "ship open send", Object::Work, "as_a_pr|mr for_review_as_a_pr|mr"),
    idiom(PullRequest, "", Object::Nothing, "еще_один_pr|mr|пр|мр осталось_pr|mr|пр|мр_завести|открыть|создать"),
    idiom(DeleteBranch, "delete drop remove удали снеси грохни", Object::NameBesideGit, ""),
    idiom(DeleteBranch, "delete remove", Object::Name, "from_origin from_the_remote"),
    idiom(DeleteBranch, "удали удаляй снеси грохни", Object::Nothing, "ветку_* локальные_ветки_.."),
    idiom(Push, "send отправь", Object::Nothing, "the_branch|tag мой|мои_коммит|коммиты"),
    idiom(Push, "", Object::Nothing, "up_to_origin|github|gitlab_with_it"),
    idiom(
        Branch,
        "перенеси залей закинь положи",
        Object::Work,
        "в_<side-branch> в_ветку_<name> в_отдельную|новую_ветку в_отдельную|новую_ветку_<name>",
    ),
    idiom(Commit, "залей закинь", Object::Work, "в_отдельную|новую_ветку в_отдельную|новую_ветку_<name>"),
    idiom(Push, "залей", Object::Work, "в_отдельную|новую_ветку в_отдельную|новую_ветку_<name>"),
    idiom(Branch, "", Object::Nothing, "в_ветке_<name> на_<side-branch>"),
];
