use jig_edit::{Reason, Resolver, Stream};

const TEXT: &str = "a = 1\nb = 2\nc = 3\n";

#[test]
fn a_hunk_is_located_before_its_new_text_arrives() {
    for reply in [
        "f.py\n<<<<<<< SEARCH\nb = 2\nc = 3\n=======\nNEW\n>>>>>>> REPLACE\n",
        "*** Begin Patch\n*** Update File: f.py\n@@\n b = 2\n-c = 3\n+NEW\n*** End Patch\n",
        "```diff\n--- a/f.py\n+++ b/f.py\n@@ -2,2 +2,2 @@\n b = 2\n-c = 3\n+NEW\n```\n",
        r#"{"path": "f.py", "old_string": "b = 2\nc = 3", "new_string": "NEW"}"#,
    ] {
        let (early, late) = reply.split_at(reply.find("NEW").unwrap());
        let mut stream = Stream::new();
        early.chars().for_each(|c| stream.push(&c.to_string()));
        let pending = stream.pending().unwrap();
        assert_eq!((pending.path.as_str(), stream.operations().len()), ("f.py", 0));
        assert_eq!(Resolver::new("f.py", TEXT).locate(pending.action.hunk().unwrap()), Some(2..=3));

        late.chars().for_each(|c| stream.push(&c.to_string()));
        assert_eq!(stream.pending(), None, "{reply}");
        let arrived = stream.operations().to_vec();
        assert_eq!(stream.finish().unwrap().operations(), arrived);
    }
}

#[test]
fn a_stream_that_stops_is_cut_short() {
    let mut stream = Stream::new();
    stream.push("*** Begin Patch\n*** Delete File: a\n*** Update File: f.py\n-a = 1\n");
    assert_eq!(stream.operations().len(), 1);
    assert_eq!(stream.finish(), Err(Reason::CutShort.into()));
}
