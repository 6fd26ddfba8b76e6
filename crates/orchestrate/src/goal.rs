const ASKS: &[&str] =
    &["what", "why", "how", "which", "who", "explain", "describe", "summarise", "summarize"];
/// These also open bug reports, such as "List endpoint crashes", so they need what follows them here.
const ASKS_WITH: &[&str] = &[
    "tell me",
    "list the",
    "list all",
    "list every",
    "where is",
    "where are",
    "where does",
    "show me where",
    "show me how",
    "show me which",
    "find out",
    "find where",
];
/// These ask, unless they open a complaint such as "Does not start".
const ASKS_WHETHER: &[&str] = &["is", "are", "does"];
const SUGGESTIONS: &[&str] = &["how about ", "what about "];
/// Orders that are about the answer.
const ON_LENGTH: &[&str] = &["make it brief", "make it short", "make it concise"];
/// These open a polite order as often as a question, so the words after them decide.
const COURTESIES: &[&str] = &["please", "can", "could", "would", "will", "you"];
const ORDERS: &[&str] = &[
    "fix",
    "add",
    "change",
    "implement",
    "make",
    "remove",
    "rename",
    "update",
    "write",
    "refactor",
    "correct",
    "repair",
    "replace",
    "create",
    "delete",
];

/// Whether a goal asks for an answer rather than a change, judged by its English wording.
///
/// ```
/// use jig_orchestrate::is_question;
///
/// assert!(is_question("Where is the fee rounded?"));
/// assert!(is_question("Who calls cache.update?"));
/// assert!(is_question("Could you explain the cache"));
/// assert!(!is_question("Could you speed up the cache?"));
/// assert!(!is_question("Why does it crash? Fix it."));
/// assert!(!is_question("When the list is empty return 0"));
/// assert!(!is_question("List endpoint crashes on empty input"));
/// ```
pub fn is_question(goal: &str) -> bool {
    let goal = goal.trim().to_lowercase();
    let ends_in_mark = goal.ends_with(['?', '？']);
    let is_order = |sentence: &str| {
        ORDERS.contains(&opening(sentence).1) && !ON_LENGTH.iter().any(|it| sentence.contains(it))
    };
    let is_suggestion = !ends_in_mark && SUGGESTIONS.iter().any(|it| goal.starts_with(it));
    if is_suggestion || goal.contains(" and fix ") || sentences(&goal).any(is_order) {
        return false;
    }
    let after_place = goal.strip_prefix("in ").and_then(|rest| rest.split_once(", "));
    let goal = after_place.map_or(goal.as_str(), |(_, rest)| rest);
    let is_complaint = goal.split_whitespace().nth(1) == Some("not");
    match opening(goal) {
        (_, word) if ASKS_WHETHER.contains(&word) && !is_complaint => true,
        (_, word) if ASKS_WITH.iter().any(|it| it.starts_with(word) && goal.contains(it)) => true,
        (_, word) if ASKS.contains(&word) => true,
        (is_polite, _) => ends_in_mark && !is_polite,
    }
}

/// A full stop ends a sentence only before a space, since code has them too.
fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split(['?', '!', ';', '\n']).flat_map(|part| part.split(". "))
}

/// Whether a sentence opens politely, and its first word after the courtesies.
fn opening(sentence: &str) -> (bool, &str) {
    let mut words =
        sentence.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let is_polite = words.clone().take(2).any(|word| word == "you" || word == "please");
    (is_polite, words.find(|word| !COURTESIES.contains(word)).unwrap_or_default())
}
