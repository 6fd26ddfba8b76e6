//! Settings name the variables that hold secrets.

/// Says that a variable is not set. People paste the secret itself where its name belongs, so
/// what does not look like a name is not repeated.
pub(crate) fn unset(name: &str) -> String {
    let word = |word: &str| word.len() <= 16 && word.bytes().all(|b| b.is_ascii_alphanumeric());
    let one_case = name == name.to_uppercase()
        || !name.contains(|c: char| c.is_ascii_digit() || c.is_uppercase());
    if name.split('_').all(word) && one_case && !name.is_empty() {
        format!("the variable {name} is not set")
    } else {
        "no such variable is set; give a variable's name, not its value".into()
    }
}
