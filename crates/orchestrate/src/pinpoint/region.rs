//! Groups suspect lines into stretches of code that a model can read at once.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use jig_files::Root;
use jig_syntax::{Definition, DefinitionKind, Role, Tree};
use jig_verify::{Location, Suspect};

use super::source::{Source, simple_statements, words};

/// Reading takes most of the model's time, so a long function is read in parts.
const MOST_LINES: usize = 30;
/// How much is shown above the first suspect line: up to this much of its own function...
const MOST_LEAD_BYTES: usize = 1_100;
/// ...and up to this much of what precedes the function, which is often a sibling built alike.
const MOST_NEIGHBOUR_BYTES: usize = 400;
const LONGEST_LINE: usize = 300;
/// Coverage cannot blame a default value or a constant, so they share the blame of their users.
const SIGNATURE_SHARE: f32 = 0.4;
const CONSTANT_SHARE: f32 = 0.6;

type Weights = BTreeMap<usize, f32>;

/// Suspect lines that lie close together in one function, or outside any.
#[derive(Debug)]
pub(super) struct Region {
    pub(super) source: Arc<Source>,
    /// How suspect each line is, from 0 to 1.
    pub(super) weights: Weights,
    /// The outermost function around them, or else the lines themselves.
    pub(super) scope: Range<usize>,
    /// What a model is shown.
    pub(super) shown: Range<usize>,
    /// The first lines of the definitions that `shown` starts inside of.
    pub(super) heading: String,
}

impl Region {
    pub(super) fn weight(&self) -> f32 {
        self.weights.values().copied().fold(0.0, f32::max)
    }

    pub(super) fn location(&self) -> Location {
        let line = self.weights.keys().next().copied().unwrap_or(1);
        Location::new(self.source.path.clone(), line)
    }
}

pub(super) fn regions(root: &Root, suspects: &[Suspect]) -> Vec<Region> {
    let mut by_path: BTreeMap<&str, Weights> = BTreeMap::new();
    for Suspect { location, score, .. } in suspects {
        by_path.entry(&location.path).or_default().insert(location.line, *score as f32);
    }
    let files = by_path
        .into_iter()
        .filter_map(|(path, weights)| Some((Arc::new(Source::read(root, path)?), weights)));
    let files: Vec<(Arc<Source>, Weights)> = files.collect();

    let mut mentioned: HashMap<&str, f32> = HashMap::new();
    for (source, weights) in &files {
        for (&line, &weight) in weights {
            for word in words(source.slice(source.code_on(line))) {
                let highest = mentioned.entry(word).or_default();
                *highest = highest.max(weight);
            }
        }
    }
    let mut regions = Vec::new();
    for (source, weights) in &files {
        let Some(tree) = source.tree() else { continue };
        let mut definitions = tree.definitions();
        definitions.retain(|it| it.kind != DefinitionKind::Variable);
        let mut weights = spread(&tree, &definitions, weights.clone(), &mentioned);
        weights.retain(|&line, _| (1..LONGEST_LINE).contains(&source.code_on(line).len()));
        regions.extend(group(source, &definitions, weights));
    }
    regions
}

/// Extends the blame to lines that matter to a suspect line but never run themselves.
fn spread(
    tree: &Tree<'_>,
    definitions: &[Definition],
    mut weights: Weights,
    mentioned: &HashMap<&str, f32>,
) -> Weights {
    let highest = |weights: &Weights, lines| {
        weights.range::<usize, RangeInclusive<usize>>(lines).map(|(_, it)| *it).fold(0.0, f32::max)
    };
    let raise = |weights: &mut Weights, lines: RangeInclusive<usize>, weight: f32| {
        for line in lines.filter(|_| weight > 0.0) {
            weights.entry(line).and_modify(|own| *own = own.max(weight)).or_insert(weight);
        }
    };
    for statement in simple_statements(tree.root()) {
        let mut weight = highest(&weights, statement.lines());
        if function_around(definitions, *statement.lines().start()).is_none() {
            let assignment = statement
                .descendants()
                .find(|it| matches!(it.role(), Role::Assignment | Role::Constant));
            let name = assignment.and_then(|it| it.field("left").or(it.field("name")));
            let used = name.and_then(|name| mentioned.get(name.text())).copied().unwrap_or(0.0);
            weight =
                weight.max(used * CONSTANT_SHARE / (statement.lines().count() as f32).powf(0.25));
        }
        raise(&mut weights, statement.lines(), weight);
    }
    for function in tree.root().descendants().filter(|node| node.role() == Role::Function) {
        if let Some(parameters) = function.field("parameters") {
            let weight = highest(&weights, function.lines()) * SIGNATURE_SHARE;
            raise(&mut weights, parameters.lines(), weight);
        }
    }
    weights
}

fn function_around(definitions: &[Definition], line: usize) -> Option<&Definition> {
    definitions.iter().find(|it| it.kind == DefinitionKind::Function && it.lines.contains(&line))
}

fn group(source: &Arc<Source>, definitions: &[Definition], weights: Weights) -> Vec<Region> {
    let mut groups: Vec<(Option<&Definition>, usize, Weights)> = Vec::new();
    for (line, weight) in weights {
        let function = function_around(definitions, line);
        match groups.last_mut() {
            Some((same, first, group)) if *same == function && line - *first < MOST_LINES => {
                group.insert(line, weight);
            }
            _ => groups.push((function, line, [(line, weight)].into())),
        }
    }
    let region = |(function, first, weights): (Option<&Definition>, usize, Weights)| {
        let last = weights.keys().next_back().copied().unwrap_or(first);
        let lines = source.span(first..=last);
        let scope = function.map_or(lines.clone(), |function| function.bytes.clone());
        let earliest = scope
            .start
            .saturating_sub(MOST_NEIGHBOUR_BYTES)
            .max(lines.start.saturating_sub(MOST_LEAD_BYTES));
        // Starting at a definition keeps the model from starting inside a docstring.
        let mut openings = definitions.iter().map(|it| source.span(it.lines.clone()).start);
        let start = openings.find(|start| (earliest..=lines.start).contains(start));
        let start = start.unwrap_or_else(|| source.span(source.line_of(earliest)..=first).start);
        let around = definitions.iter().filter(|it| {
            it.bytes.contains(&lines.start) && *it.lines.start() < source.line_of(start)
        });
        let heading = around.filter_map(|it| {
            let mut lines = source.slice(source.span(it.lines.clone())).split_inclusive('\n');
            lines.find(|line| words(line).any(|word| word == it.name))
        });
        // One line more shows how the last suspect line ends, and whether its block does.
        let shown = start..source.span(first..=last + 1).end;
        Region { source: Arc::clone(source), weights, scope, shown, heading: heading.collect() }
    };
    groups.into_iter().map(region).collect()
}
