/// Words that say that something should change, but not what or how.
const EMPTY_WORDS: &str = "\
    a all an and any anything app application around be better bit broken bug bugs can change \
    changes clean cleaner cleanup code codebase correct could do doesn don enhance error errors \
    etc everything fast faster feature features fix for good great help here i improve in is isn \
    issue issues it its just little look make me mess more my need needs nice nicer not now of \
    optimise optimize our out performance please polish problem problems program project properly \
    quality refactor repo repository right s should so some something sort stuff t that the them \
    there these thing things this tidy to up update want we whatever with work working works \
    would wrong you add";

/// A warning if `goal` names nothing to change and no result to reach, judged by its English
/// wording. No model is asked.
///
/// ```
/// use jig_orchestrate::internal::vague_goal;
///
/// assert!(vague_goal("Please make the code better").is_some());
/// assert!(vague_goal("It doesn't work, fix it!").is_some());
/// assert!(vague_goal("Fix the failing test").is_none());
/// assert!(vague_goal("Fix `update`").is_none());
/// assert!(vague_goal("Clean up app.py").is_none());
/// assert!(vague_goal("What is this project?").is_none());
/// ```
pub fn vague_goal(goal: &str) -> Option<String> {
    let lower = goal.to_lowercase();
    let mut words = lower.split(|c: char| !c.is_alphanumeric() && c != '_');
    let is_empty = |word: &str| word.is_empty() || EMPTY_WORDS.split(' ').any(|it| it == word);
    let quotes_code = goal.contains(['`', '(', '/']);
    (!quotes_code && words.all(is_empty)).then(|| {
        "the goal is vague: name the file, function or behaviour, and say what should happen".into()
    })
}
