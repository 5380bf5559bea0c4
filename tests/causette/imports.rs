//! Imports run one way, between folders and between files.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use crate::project::{RustFile, rust_files};

/// A path from the crate's root, such as `["agent", "run", "Run"]`.
type ItemPath = Vec<String>;

/// Every folder may use these, and they may use only those before them.
const FOUNDATIONS: [&str; 6] = [
    "domain",
    "scheduling",
    "config",
    "telemetry",
    "language",
    "sql",
];

fn may_use(folder: &str, other: &str) -> bool {
    let allowed: &[&str] = match folder {
        "cli" => &[
            "web", "mcp", "service", "render", "model", "sandbox", "store",
        ],
        "web" => &["mcp", "service", "ui", "render", "store"],
        "mcp" => &["service", "ui", "render"],
        "ui" => &["render"],
        "service" => &[
            "agent", "render", "model", "sandbox", "source", "import", "store",
        ],
        "agent" => &["render", "verify", "model", "sandbox", "source"],
        "verify" => &["source"],
        "source" => &["import"],
        _ => &[],
    };
    let mut foundations = FOUNDATIONS.iter().take_while(|name| **name != folder);
    folder == other || allowed.contains(&other) || foundations.any(|name| *name == other)
}

/// Expands `a::{b, c::{d, e}}` into `a::b`, `a::c::d` and `a::c::e`.
fn expand_braces(tree: &str) -> Vec<String> {
    let Some((prefix, rest)) = tree.split_once('{') else {
        return vec![tree.to_owned()];
    };
    let mut branches = vec![String::new()];
    let mut depth = 0;
    for letter in rest.strip_suffix('}').unwrap().chars() {
        match letter {
            ',' if depth == 0 => {
                branches.push(String::new());
                continue;
            }
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
        branches.last_mut().unwrap().push(letter);
    }
    let branches = branches
        .iter()
        .map(|branch| branch.trim())
        .filter(|branch| !branch.is_empty());
    branches
        .flat_map(expand_braces)
        .map(|path| format!("{prefix}{path}"))
        .collect()
}

fn absolute(path: &str, module: &[String]) -> ItemPath {
    let mut resolved = module.to_vec();
    for segment in path.split("::") {
        match segment {
            "crate" => resolved.clear(),
            "super" => drop(resolved.pop()),
            "self" => {}
            name => resolved.push(name.split(" as ").next().unwrap().to_owned()),
        }
    }
    resolved
}

/// The items of this crate that some code names, in a `use` or inline.
fn imports_in(code: &str, module: &[String]) -> Vec<ItemPath> {
    let pattern =
        r"(?m)^\s*//.*|\buse ((?:crate|super|self)::[^;]+);|\b((?:crate|super)(?:::\w+)+)";
    let mut imports = Vec::new();
    for found in Regex::new(pattern).unwrap().captures_iter(code) {
        if let Some(tree) = found.get(1).or(found.get(2)) {
            imports.extend(
                expand_braces(tree.as_str())
                    .iter()
                    .map(|path| absolute(path, module)),
            );
        }
    }
    imports
}

/// The imports of each file, by the path of its module.
fn imports_by_module() -> BTreeMap<ItemPath, Vec<ItemPath>> {
    let mut modules = BTreeMap::new();
    for RustFile { path, code } in rust_files() {
        let path = path.with_extension("");
        let names = path
            .iter()
            .skip(1)
            .map(|name| name.to_str().unwrap().to_owned());
        let module: ItemPath = names.filter(|name| name != "mod").collect();
        let imports = imports_in(&code, &module);
        modules.insert(module, imports);
    }
    modules
}

/// The module that defines an item, through any re-exports.
fn defining_module(
    item: &[String],
    modules: &BTreeMap<ItemPath, Vec<ItemPath>>,
) -> Option<ItemPath> {
    let length = (1..=item.len()).rfind(|length| modules.contains_key(&item[..*length]))?;
    let module = &item[..length];
    let name = item.get(length);
    let reexport = modules[module]
        .iter()
        .find(|import| import.last() == name && **import != item[..=length]);
    match reexport {
        Some(original) => defining_module(original, modules),
        None => Some(module.to_vec()),
    }
}

#[test]
fn every_form_of_import_is_seen() {
    let code = "use crate::{a::{self, B}, c as d,\n};\n// crate::no\nfn f() { super::e::g(); }";
    let imports = imports_in(code, &["x".into(), "y".into()]);
    let imports: Vec<_> = imports.iter().map(|path| path.join("::")).collect();
    assert_eq!(imports, ["a", "a::B", "c", "x::e::g"]);
}

#[test]
fn each_folder_uses_only_those_below_it() {
    let mut faults = BTreeSet::new();
    for (module, imports) in imports_by_module() {
        for import in imports {
            if import[0] != "testing" && !may_use(&module[0], &import[0]) {
                faults.insert(format!("{} uses {}", module.join("::"), import.join("::")));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// A file may use what the `mod.rs` above it defines, which is how a trait and its implementations share a folder.
#[test]
fn no_files_import_one_another_in_a_circle() {
    let modules = imports_by_module();
    let mut uses = BTreeMap::new();
    for (module, imports) in &modules {
        let used = imports
            .iter()
            .filter_map(|import| defining_module(import, &modules));
        let used: BTreeSet<_> = used
            .filter(|other| !module.starts_with(other))
            .map(|other| other.join("::"))
            .collect();
        uses.insert(module.join("::"), used);
    }
    let mut faults = Vec::new();
    for (module, used) in &uses {
        for other in used {
            if reachable_from(other, &uses).contains(module) {
                faults.push(format!("{module} uses {other}"));
            }
        }
    }
    assert!(faults.is_empty(), "these imports form circles: {faults:#?}");
}

fn reachable_from<'a>(
    start: &'a String,
    uses: &'a BTreeMap<String, BTreeSet<String>>,
) -> BTreeSet<&'a String> {
    let mut reached = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(module) = pending.pop() {
        if reached.insert(module) {
            pending.extend(&uses[module]);
        }
    }
    reached
}
