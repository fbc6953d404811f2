//! Reading, comparing and editing trees. Only the folders that differ are read or written.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeMap;

use anyhow::Result;
use gatewalk_sys::git::objects::{Kind, Object};
use gatewalk_sys::name;
use gatewalk_sys::project::DIR;
use itertools::Itertools;

use super::{Blob, Delta, Tree, Trees};

const FOLDER_MODE: &str = "40000";

/// One line of a git tree.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Entry<'a> {
    mode: &'a [u8],
    pub name: &'a [u8],
    id: &'a [u8],
}

impl Entry<'_> {
    pub fn is_folder(&self) -> bool {
        self.mode.ends_with(FOLDER_MODE.as_bytes())
    }

    pub fn id(&self) -> String {
        hex::encode(self.id)
    }

    pub fn blob(&self) -> Blob {
        Blob { mode: String::from_utf8_lossy(self.mode).into(), id: self.id() }
    }

    /// Git sorts a folder as if its name ended in a slash.
    fn key(&self) -> impl Iterator<Item = &u8> {
        self.name.iter().chain(self.is_folder().then_some(&b'/'))
    }
}

/// The entries of a folder, which has none if it does not exist.
pub(super) fn entries(folder: &Option<Object>) -> impl Iterator<Item = Entry<'_>> {
    let (mut rest, id_bytes) = folder.as_ref().map_or((&[][..], 0), |folder| (&folder.content, folder.id.len() / 2));
    std::iter::from_fn(move || {
        let (mode, after) = rest.split_at(rest.iter().position(|&byte| byte == b' ')?);
        let (name, after) = after.split_at(after.iter().position(|&byte| byte == 0)?);
        let id;
        (id, rest) = after[1..].split_at_checked(id_bytes)?;
        Some(Entry { mode, name: &name[1..], id })
    })
}

/// The two sides of each entry that differs between two folders.
pub(super) fn differences<'a>(
    old: &'a Option<Object>,
    new: &'a Option<Object>,
) -> impl Iterator<Item = (Option<Entry<'a>>, Option<Entry<'a>>)> {
    let pairs = entries(old).merge_join_by(entries(new), |old, new| match old == new {
        true => Ordering::Equal,
        false => old.key().cmp(new.key()),
    });
    pairs.map(|pair| pair.left_and_right()).filter(|(old, new)| old != new)
}

impl Blob {
    pub fn is_folder(&self) -> bool {
        self.mode == FOLDER_MODE
    }
}

impl Tree {
    /// This tree as what [`Trees::edit`] puts at a path.
    pub(super) fn as_folder(&self) -> Blob {
        Blob { mode: FOLDER_MODE.into(), id: self.0.clone() }
    }
}

impl Trees {
    fn folder(&self, id: Option<&str>) -> Result<Option<Object>> {
        id.map(|id| self.read(id)).transpose()
    }

    pub fn empty_tree(&self) -> Result<Tree> {
        self.objects.write(Kind::Tree, &[]).map(Tree)
    }

    /// What `tree` has at `path`, which may be a folder.
    pub fn at(&self, tree: &Tree, path: &str) -> Result<Option<Blob>> {
        let mut found = Some(tree.as_folder());
        for part in path.split('/').filter(|part| !part.is_empty()) {
            let folder = self.folder(found.as_ref().filter(|it| it.is_folder()).map(|it| it.id.as_str()))?;
            found = entries(&folder).find(|entry| entry.name == &*name::to_bytes(part)).map(|entry| entry.blob());
        }
        Ok(found)
    }

    /// The tree of a commit, or of anything else that git can find one for.
    pub(super) fn tree_of(&self, treeish: &str) -> Result<Option<Tree>> {
        Ok(self.objects.read(&format!("{treeish}^{{tree}}"))?.map(|tree| Tree(tree.id)))
    }

    /// The project's part of a commit, or of a tree of the whole checkout. It is empty if that has no such folder.
    pub fn project_tree(&self, treeish: &str) -> Result<Tree> {
        let folder = self.tree_of(treeish)?.map(|whole| self.at(&whole, &self.prefix)).transpose()?.flatten();
        let Some(folder) = folder.filter(Blob::is_folder) else { return self.empty_tree() };
        self.edit(&Tree(folder.id), [(&format!("{DIR}/"), &None)])
    }

    /// The files that differ, in the order of their paths.
    pub fn deltas(&self, from: &Tree, to: &Tree) -> Result<Vec<Delta>> {
        self.deltas_from(Some(from), to, |_| true)
    }

    /// The same, but a folder is entered only if it is `wanted`. It is given by its path, which ends in a slash.
    pub fn deltas_within(&self, from: &Tree, to: &Tree, wanted: impl Fn(&str) -> bool) -> Result<Vec<Delta>> {
        self.deltas_from(Some(from), to, wanted)
    }

    pub fn changed(&self, from: &Tree, to: &Tree) -> Result<Vec<String>> {
        Ok(self.deltas(from, to)?.into_iter().map(|delta| delta.path).collect())
    }

    /// Every file of a tree, by its path.
    pub fn files(&self, tree: &Tree) -> Result<BTreeMap<String, Blob>> {
        Ok(self
            .deltas_from(None, tree, |_| true)?
            .into_iter()
            .filter_map(|delta| Some((delta.path, delta.new?)))
            .collect())
    }

    fn deltas_from(&self, from: Option<&Tree>, to: &Tree, wanted: impl Fn(&str) -> bool) -> Result<Vec<Delta>> {
        let mut deltas = Vec::new();
        let mut folders = vec![(String::new(), from.map(|from| from.0.clone()), Some(to.0.clone()))];
        while let Some((above, old, new)) = folders.pop().filter(|(_, old, new)| old != new) {
            for (old, new) in differences(&self.folder(old.as_deref())?, &self.folder(new.as_deref())?) {
                let Some(entry) = old.or(new) else { continue };
                let path = format!("{above}{}", name::from_bytes(entry.name));
                match entry.is_folder() {
                    true if !wanted(&format!("{path}/")) => {}
                    true => folders.push((path + "/", old.map(|it| it.id()), new.map(|it| it.id()))),
                    false => deltas.push(Delta { path, old: old.map(|it| it.blob()), new: new.map(|it| it.blob()) }),
                }
            }
        }
        deltas.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(deltas)
    }

    /// `base` with some files replaced or removed. To remove a folder, end its path in a slash.
    pub fn edit<'a>(
        &self,
        base: &Tree,
        files: impl IntoIterator<Item = (&'a String, &'a Option<Blob>)>,
    ) -> Result<Tree> {
        let files: Vec<_> = files.into_iter().map(|(path, blob)| (name::to_bytes(path), blob.as_ref())).collect();
        if files.is_empty() {
            return Ok(base.clone());
        }
        let files = files.iter().map(|(path, blob)| (&path[..], *blob)).collect();
        self.edit_folder(Some(&base.0), files)?.map_or_else(|| self.empty_tree(), |id| Ok(Tree(id)))
    }

    /// Returns the id of the edited folder, unless that is empty.
    fn edit_folder(&self, id: Option<&str>, files: Vec<(&[u8], Option<&Blob>)>) -> Result<Option<String>> {
        let old = self.folder(id)?;
        let (mut inner, mut changes) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        // A file may take a folder's place, or the reverse, so what is put in pushes the other kind out.
        let mut put = |name: &[u8], blob: Option<Blob>, is_folder: bool| {
            let [file, folder] = [name.to_vec(), [name, b"/"].concat()];
            let (key, other) = if is_folder { (folder, file) } else { (file, folder) };
            changes.extend(blob.is_some().then_some((other, None)));
            changes.insert(key, blob);
        };
        for (path, blob) in files {
            match path.iter().position(|&byte| byte == b'/') {
                Some(at) if at + 1 == path.len() => put(&path[..at], None, true),
                Some(at) => inner.entry(&path[..at]).or_default().push((&path[at + 1..], blob)),
                None => put(path, blob.cloned(), blob.is_some_and(Blob::is_folder)),
            }
        }
        let folders: BTreeMap<_, _> = entries(&old).filter(Entry::is_folder).map(|it| (it.name, it)).collect();
        for (name, files) in inner {
            let edited = self.edit_folder(folders.get(name).map(Entry::id).as_deref(), files)?;
            put(name, edited.map(|id| Tree(id).as_folder()), true);
        }
        let mut content = Vec::new();
        for pair in entries(&old).merge_join_by(&changes, |entry, (key, _)| entry.key().cmp(key.iter())) {
            let (mode, name, id) = match pair.left_and_right() {
                (_, Some((key, Some(blob)))) => {
                    (blob.mode.as_bytes(), key.strip_suffix(b"/").unwrap_or(key), Cow::from(hex::decode(&blob.id)?))
                }
                (Some(entry), None) => (entry.mode, entry.name, entry.id.into()),
                _ => continue,
            };
            [mode, b" ", name, b"\0", &id].iter().for_each(|part| content.extend_from_slice(part));
        }
        match old {
            _ if content.is_empty() => Ok(None),
            Some(old) if *old.content == content => Ok(Some(old.id)),
            _ => self.objects.write(Kind::Tree, &content).map(Some),
        }
    }
}

#[cfg(test)]
mod tests {
    use gatewalk_sys::git::Git;
    use gatewalk_sys::project::Project;

    use super::*;

    #[test]
    fn the_deltas_between_two_trees_turn_one_into_the_other() {
        let temp = tempfile::tempdir().unwrap();
        Git::at(temp.path()).args(["init", "--quiet"]).text().unwrap();
        gatewalk_sys::fs::write_atomic(&temp.path().join(gatewalk_sys::project::CONFIG), "").unwrap();
        let project = Project::around(temp.path()).unwrap();
        let trees = Trees::transient(&project).unwrap();
        let many: Vec<_> = (0..20).map(|number| format!("b/{number}/deep/file")).collect();
        let many: Vec<_> = many.iter().map(String::as_str).collect();
        let siblings: Vec<_> = many.iter().map(|file| file.replace("file", "other")).collect();
        let more: Vec<_> = siblings.iter().map(String::as_str).chain(many.iter().copied()).collect();
        let layouts: [&[&str]; 9] = [
            &[],
            &["a", "b/c/d", "b/e"],
            &["a/x/y", "b", "ё ж/\"q\""],
            &["a", "b/c/f", "b.c"],
            &["b/c", "b/e"],
            &[":(top)/kept", "[a]*/kept", "-x/kept"],
            &[":(top)/kept", ":(top)/new", "[a]*/kept", "[a]*/new", "-x/kept", "-x/new"],
            &many,
            &more,
        ];
        let snapshots = layouts.map(|files| {
            files.iter().for_each(|file| gatewalk_sys::fs::write_atomic(&project.path(file), file).unwrap());
            let tree = trees.snapshot().unwrap().tree;
            let git = || Git::at(temp.path()).env("GIT_INDEX_FILE", temp.path().join(".git/other-index"));
            git().args(["add", "--all", ":!.gatewalk"]).text().unwrap();
            assert_eq!(git().args(["write-tree"]).text().unwrap(), tree.0);
            for top in files.iter().map(|file| project.path(file.split('/').next().unwrap())) {
                let _ = std::fs::remove_file(&top).or_else(|_| std::fs::remove_dir_all(&top));
            }
            tree
        });
        for (from, to) in snapshots.iter().cartesian_product(&snapshots) {
            let deltas = trees.deltas(from, to).unwrap();
            let by_git = trees.git(&["diff-tree", "-r", "-z", "--name-only", &from.0, &to.0]).fields().unwrap();
            assert_eq!(trees.changed(from, to).unwrap(), by_git);
            assert_eq!(&trees.edit(from, deltas.iter().map(|delta| (&delta.path, &delta.new))).unwrap(), to);
        }
        assert!(trees.deltas(&snapshots[0], &Tree("1".repeat(40))).is_err());
    }
}
