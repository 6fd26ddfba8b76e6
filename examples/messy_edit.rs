//! Applies a model's careless edit, and shows the refusal of one that is wrong.
#![expect(clippy::print_stdout, reason = "the output is the demonstration")]

use std::collections::BTreeMap;

use jig_edit::gate::Gates;
use jig_edit::{Reply, plan};

const FILE: &str = "def fee(amount):\r\n\tif amount > 100:\r\n\t\treturn 0\r\n\treturn 4\r\n";

/// The line numbers and counts are wrong, and it has spaces and LF where the file has tabs and CRLF.
const CARELESS: &str = "\
Sure! Large orders now pay a little:

```diff
--- a/fees.py
+++ b/fees.py
@@ -40,7 +40,9 @@
     if amount > 100:
-        return 0
+        return 1
     return 4
```
";

/// The model misremembers the line that it wants to replace.
const WRONG: &str = r#"{"path": "fees.py", "old_string": "return 5", "new_string": "return 6"}"#;

fn main() -> Result<(), jig_edit::Error> {
    // `jig_edit::workspace` does the same to files on disk.
    let mut files = BTreeMap::from([("fees.py".to_owned(), FILE.to_owned())]);
    let gates = Gates::default();

    let planned = plan(&Reply::parse(CARELESS)?, &mut files, &gates)?;
    println!("{planned}\n");
    assert_eq!(planned.files()[0].edit.new_text(), FILE.replace("return 0", "return 1"));

    let refusal = plan(&Reply::parse(WRONG)?, &mut files, &gates).err();
    assert!(refusal.inspect(|error| println!("To send back to the model: {error}")).is_some());
    Ok(())
}
