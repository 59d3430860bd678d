//! Reads a project's content as a git revision has it, through symlinks and submodules. The work
//! tree and the index are left alone.

use super::files::{Files, MOST_FILE_BYTES, MOST_FOLDER_DEPTH, SETTINGS, is_clutter};
use crate::text::file::read_limited;
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// Git sets these for a hook. They hold only for the hook's own repository and folder.
const HOOK_VARIABLES: [&str; 9] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
];
/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

fn git_in(folder: &Path) -> Command {
    let mut command = Command::new("git");
    for name in HOOK_VARIABLES {
        command.env_remove(name);
    }
    command.current_dir(folder);
    command
}

/// What a command prints, less the last line end. If it fails, its message is the error.
fn run(command: &mut Command) -> Result<String> {
    let output = command.output().context("cannot run git")?;
    if !output.status.success() {
        bail!("{}", String::from_utf8_lossy(&output.stderr).trim());
    }
    let text = String::from_utf8_lossy(&output.stdout);
    Ok(text.strip_suffix('\n').unwrap_or(&text).to_owned())
}

pub struct Repository {
    git_dir: PathBuf,
    /// The top of the work tree, without symlinks.
    root: PathBuf,
    /// Stands in for the work tree and the index.
    scratch: TempDir,
}

/// A project's files at a revision.
pub struct Checkout {
    pub files: Files,
    /// The files that symlinks lead to outside the repository. They have no history, and are as they are today.
    pub outside: Vec<String>,
}

impl Repository {
    fn new(git_dir: PathBuf, root: PathBuf) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        fs::create_dir(scratch.path().join("tree"))?;
        Ok(Self { git_dir, root, scratch })
    }

    /// The repository whose work tree holds `folder`.
    pub fn around(folder: &Path) -> Result<Self> {
        let folder = folder.canonicalize()?;
        let ask = |git: &dyn Fn() -> Command| {
            let path = |option| run(git().args(["rev-parse", option])).map(PathBuf::from);
            Self::new(path("--absolute-git-dir")?, path("--show-toplevel")?.canonicalize()?)
        };
        let found = ask(&|| git_in(&folder));
        // `GIT_DIR` alone makes git take the current folder for the top, so it is the last resort.
        if found.is_ok() && std::env::var_os("GIT_WORK_TREE").is_none() {
            return found;
        }
        match ask(&|| Command::new("git")) {
            Ok(named)
                if folder.starts_with(&named.root)
                    && found.as_ref().ok().is_none_or(|found| named.root.starts_with(&found.root)) =>
            {
                Ok(named)
            }
            _ => found,
        }
    }

    fn git(&self, arguments: &[&str]) -> Command {
        let mut command = git_in(&self.scratch.path().join("tree"));
        command.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", ".");
        command.env("GIT_INDEX_FILE", self.scratch.path().join("index"));
        // A split index would be written in part into the repository.
        for setting in ["core.splitIndex=false", "core.sparseCheckout=false", "core.fsmonitor=false"] {
            command.args(["-c", setting]);
        }
        command.args(arguments);
        command
    }

    /// The id of the commit that a revision names.
    pub fn commit(&self, revision: &str) -> Option<String> {
        run(&mut self.git(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])).ok()
    }

    /// How many commits lead up to `HEAD`, if this is a shallow clone.
    pub fn shallow_depth(&self) -> Option<usize> {
        run(&mut self.git(&["rev-parse", "--is-shallow-repository"])).ok().filter(|answer| answer == "true")?;
        run(&mut self.git(&["rev-list", "--count", "--first-parent", "HEAD"])).ok()?.parse().ok()
    }

    /// The content of the project in `folder`, as it was at a commit.
    pub fn project_at(self, commit: &str, folder: &Path) -> Result<Checkout> {
        let mut snapshot = Snapshot { root: self.root.clone(), repositories: Vec::new(), entries: BTreeMap::new() };
        snapshot.add(self, commit)?;
        let content = snapshot.resolve(&folder.canonicalize()?.join("content"))?;
        if !content.starts_with(&snapshot.root) {
            bail!("content/ leads out of the repository, to {}", content.display());
        }
        let mut paths = Vec::new();
        for child in snapshot.children(&content)? {
            snapshot.walk("content", &content, child, &mut paths)?;
        }
        if !paths.iter().any(|(name, _)| name == SETTINGS) {
            bail!("it has no {SETTINGS} here");
        }
        snapshot.read(paths)
    }

    /// The repository of the submodule that `parent_commit` has at `root`. It must hold `commit`.
    fn submodule(&self, parent_commit: &str, root: &Path, commit: &str) -> Result<Self> {
        let path = root.strip_prefix(&self.root)?;
        // One that has since been moved or removed is still kept under its name.
        let blob = format!("--blob={parent_commit}:.gitmodules");
        let settings = run(&mut self.git(&["config", "-z", &blob, "--list"])).unwrap_or_default();
        let name = settings.split('\0').find_map(|setting| {
            let (key, value) = setting.split_once('\n')?;
            key.strip_prefix("submodule.")?.strip_suffix(".path").filter(|_| Path::new(value) == path)
        });
        for git_dir in [root.join(".git")].into_iter().chain(name.map(|name| self.git_dir.join("modules").join(name))) {
            let repository = Self::new(git_dir, root.to_owned())?;
            if repository.commit(commit).is_some() {
                return Ok(repository);
            }
        }
        bail!(
            "the submodule {} lacks its commit {commit}; run `git submodule update --init`, or fetch it to a greater depth",
            path.display()
        )
    }

    /// Writes files into the scratch tree. This applies `.gitattributes`, as the real checkout did.
    fn check_out(&self, commit: &str, paths: &[&Path]) -> Result<()> {
        let list = self.scratch.path().join("list");
        fs::write(
            &list,
            paths.iter().unique().map(|path| crate::text::file::slashed(path) + "\0").collect::<String>(),
        )?;
        run(&mut self.git(&["read-tree", "--no-recurse-submodules", commit]))?;
        run(self.git(&["checkout-index", "--force", "-z", "--stdin"]).stdin(File::open(list)?)).map(drop)
    }
}

#[derive(Clone)]
enum Entry {
    Folder,
    File,
    /// With the id of the blob that holds its destination.
    Link(String),
    /// With its commit.
    Submodule(String),
}

/// The file system as it would be with a commit checked out.
struct Snapshot {
    root: PathBuf,
    /// The repository and the submodules that were entered, each with its commit.
    repositories: Vec<(Repository, String)>,
    /// By absolute path, with the index of the repository.
    entries: BTreeMap<PathBuf, (usize, Entry)>,
}

impl Snapshot {
    fn add(&mut self, repository: Repository, commit: &str) -> Result<()> {
        let index = self.repositories.len();
        self.entries.insert(repository.root.clone(), (index, Entry::Folder));
        for line in run(&mut repository.git(&["ls-tree", "-r", "-t", "-z", commit]))?.split_terminator('\0') {
            let fields = line.split_once('\t').and_then(|(head, path)| Some((head.split(' ').next_tuple()?, path)));
            let ((mode, _, id), path) = fields.context("cannot read git's list of files")?;
            let entry = match mode {
                "040000" => Entry::Folder,
                "120000" => Entry::Link(id.to_owned()),
                "160000" => Entry::Submodule(id.to_owned()),
                _ => Entry::File,
            };
            self.entries.insert(repository.root.join(path), (index, entry));
        }
        self.repositories.push((repository, commit.to_owned()));
        Ok(())
    }

    /// Where a path leads if it is a symlink. A submodule's files are listed on first use.
    fn enter(&mut self, path: &Path) -> Result<Option<PathBuf>> {
        if !path.starts_with(&self.root) {
            return Ok(fs::read_link(path).ok());
        }
        let Some((index, entry)) = self.entries.get(path).cloned() else { return Ok(None) };
        let (repository, commit) = &self.repositories[index];
        match entry {
            Entry::Link(id) => return Ok(Some(run(&mut repository.git(&["cat-file", "blob", &id]))?.into())),
            Entry::Submodule(id) => self.add(repository.submodule(commit, path, &id)?, &id)?,
            Entry::Folder | Entry::File => {}
        }
        Ok(None)
    }

    /// An absolute path without its symlinks.
    fn resolve(&mut self, path: &Path) -> Result<PathBuf> {
        let (mut real, mut rest, mut links) = (PathBuf::new(), path.to_owned(), 0);
        loop {
            let mut components = rest.components();
            match components.next() {
                None => return Ok(real),
                Some(Component::CurDir) => {}
                Some(Component::ParentDir) => drop(real.pop()),
                Some(component) => real.push(component),
            }
            rest = components.as_path().to_owned();
            if let Some(destination) = self.enter(&real)? {
                links += 1;
                if links > MOST_LINKS {
                    bail!("{} is a loop of links", path.display());
                }
                real.pop();
                rest = destination.join(rest);
            }
        }
    }

    fn children(&self, folder: &Path) -> Result<Vec<OsString>> {
        if !folder.starts_with(&self.root) {
            return Ok(fs::read_dir(folder)?.map_ok(|entry| entry.file_name()).try_collect()?);
        }
        let inside = self.entries.range(folder.to_owned()..).map(|(path, _)| path);
        let children = inside.take_while(|path| path.starts_with(folder)).filter(|path| path.parent() == Some(folder));
        Ok(children.filter_map(|path| Some(path.file_name()?.to_owned())).collect())
    }

    /// Adds the name in the project and the real path of each file at or under one child of a folder.
    fn walk(&mut self, parent: &str, folder: &Path, child: OsString, paths: &mut Vec<(String, PathBuf)>) -> Result<()> {
        if is_clutter(&child.to_string_lossy()) {
            return Ok(());
        }
        let name = format!("{parent}/{}", child.to_string_lossy());
        if name.matches('/').count() > MOST_FOLDER_DEPTH {
            bail!("{name} lies more than {MOST_FOLDER_DEPTH} folders deep; is there a loop of links?");
        }
        let path = self.resolve(&folder.join(child))?;
        let is_folder = match self.entries.get(&path) {
            Some((_, entry)) => matches!(entry, Entry::Folder),
            None if path.starts_with(&self.root) => bail!("{name} leads to {}, which it lacks", path.display()),
            None => path.is_dir(),
        };
        if !is_folder {
            paths.push((name, path));
            return Ok(());
        }
        self.children(&path)?.into_iter().try_for_each(|child| self.walk(&name, &path, child, paths))
    }

    fn read(&self, paths: Vec<(String, PathBuf)>) -> Result<Checkout> {
        let mut checkout = Checkout { files: Files::new(), outside: Vec::new() };
        let by_repository =
            paths.into_iter().into_group_map_by(|(_, path)| self.entries.get(path).map(|entry| entry.0));
        for (index, mut group) in by_repository {
            if let Some((repository, commit)) = index.map(|index| &self.repositories[index]) {
                let inner: Vec<&Path> =
                    group.iter().map(|(_, path)| path.strip_prefix(&repository.root)).try_collect()?;
                repository.check_out(commit, &inner)?;
                for (_, path) in &mut group {
                    *path = repository.scratch.path().join("tree").join(path.strip_prefix(&repository.root)?);
                }
            } else {
                checkout.outside.extend(group.iter().map(|(name, _)| name.clone()).sorted());
            }
            for (name, path) in group {
                checkout.files.insert(name, read_limited(&path, MOST_FILE_BYTES)?);
            }
        }
        Ok(checkout)
    }
}
