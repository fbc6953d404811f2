//! Making one tree from another. Only the folders that change are read and written, where an index would take in
//! every file.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Blob, Tree, Trees};

/// The entries of one folder by name, each with its mode, type and id as `ls-tree` gives them.
type Folder = BTreeMap<Vec<u8>, Vec<u8>>;

const FOLDER: &str = "040000 tree ";

/// Keeps one command line well below the system's limit on its length.
const FOLDERS_PER_CALL: usize = 100;

fn split(path: &[u8]) -> (&[u8], &[u8]) {
    path.iter().rposition(|&byte| byte == b'/').map_or((&[], path), |at| (&path[..at], &path[at + 1..]))
}

fn depth(folder: &[u8]) -> usize {
    folder.iter().filter(|&&byte| byte == b'/').count() + usize::from(!folder.is_empty())
}

impl Trees {
    /// `base` with some files replaced or removed.
    pub fn edit<'a>(
        &self,
        base: &Tree,
        files: impl IntoIterator<Item = (&'a String, &'a Option<Blob>)>,
    ) -> Result<Tree> {
        let files: Vec<_> = files.into_iter().map(|(path, blob)| (split(path.as_bytes()), blob)).collect();
        let mut folders = BTreeMap::<&[u8], Folder>::new();
        for ((folder, _), _) in &files {
            let above = std::iter::successors(Some(*folder), |folder| (!folder.is_empty()).then(|| split(folder).0));
            folders.extend(above.map(|folder| (folder, Folder::new())));
        }
        let Some(deepest) = folders.keys().map(|folder| depth(folder)).max() else { return Ok(base.clone()) };
        let names: Vec<_> = folders.keys().map(|folder| format!("./{}/", String::from_utf8_lossy(folder))).collect();
        for names in names.chunks(FOLDERS_PER_CALL) {
            let list = self.git(&["ls-tree", "-t", "-z", &base.0, "--"]).args(names);
            for entry in list.bytes()?.split(|&byte| byte == 0) {
                let Some(tab) = entry.iter().position(|&byte| byte == b'\t') else { continue };
                let (folder, name) = split(&entry[tab + 1..]);
                folders.get_mut(folder).map(|folder| folder.insert(name.into(), entry[..tab].into()));
            }
        }
        // A file may have taken a folder's place, or the reverse, so only an entry of the expected kind is removed.
        let remove = |folder: &mut Folder, name: &[u8], is_folder: bool| {
            if folder.get(name).is_some_and(|about| about.starts_with(FOLDER.as_bytes()) == is_folder) {
                folder.remove(name);
            }
        };
        for ((folder, name), blob) in files {
            let folder = folders.entry(folder).or_default();
            match blob {
                Some(Blob { mode, id }) => {
                    let kind = if mode == "160000" { "commit" } else { "blob" };
                    folder.insert(name.into(), format!("{mode} {kind} {id}").into());
                }
                None => remove(folder, name, false),
            }
        }
        for level in (1..=deepest).rev() {
            let ready: Vec<_> = folders.extract_if(.., |folder, _| depth(folder) == level).collect();
            for ((path, entries), id) in ready.iter().zip(self.write(ready.iter().map(|(_, entries)| entries))?) {
                let (parent, name) = split(path);
                let parent = folders.entry(parent).or_default();
                match entries.is_empty() {
                    true => remove(parent, name, true),
                    false => drop(parent.insert(name.into(), format!("{FOLDER}{id}").into())),
                }
            }
        }
        Ok(Tree(self.write(folders.values())?.concat()))
    }

    /// Writes a git tree for each folder, and returns their ids.
    fn write<'a>(&self, folders: impl Iterator<Item = &'a Folder>) -> Result<Vec<String>> {
        let mut input = Vec::new();
        for folder in folders {
            folder.iter().for_each(|(name, about)| input.extend([about, &b"\t"[..], name, b"\0"].concat()));
            input.push(0);
        }
        let ids = self.git(&["mktree", "-z", "--batch", "--missing"]).input(input).text()?;
        Ok(ids.lines().map(String::from).collect())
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
        let many: Vec<_> = (0..FOLDERS_PER_CALL).map(|number| format!("b/{number}/deep/file")).collect();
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
            for top in files.iter().map(|file| project.path(file.split('/').next().unwrap())) {
                let _ = std::fs::remove_file(&top).or_else(|_| std::fs::remove_dir_all(&top));
            }
            tree
        });
        let pairs: Vec<_> = snapshots.iter().flat_map(|from| snapshots.iter().map(move |to| (from, to))).collect();
        let all = trees.deltas_of_each(pairs.iter().copied()).unwrap();
        assert_eq!(all.len(), pairs.len());
        for ((from, to), deltas) in pairs.into_iter().zip(all) {
            assert_eq!(&trees.edit(from, deltas.iter().map(|delta| (&delta.path, &delta.new))).unwrap(), to);
        }
        assert!(trees.deltas(&snapshots[0], &Tree("1".repeat(40))).is_err());
    }
}
