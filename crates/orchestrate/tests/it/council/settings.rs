use jig_orchestrate::internal::ModelsExt;
use jig_orchestrate::settings::{COUNCIL, Layers, Models};

use super::*;

fn models(text: &str) -> Models {
    Models::new(&Layers::new().text("test", text).unwrap().settings().unwrap(), |_| None)
}

#[tokio::test]
async fn the_name_council_gives_the_members_and_merger_in_one_ledger() {
    let models = models("[council]\nmembers = ['my/a', 'my/b']\nmerger = 'my/judge'")
        .model("my/a", proposing("A"))
        .model("my/b", proposing("B"))
        .model("my/judge", proposing("CHOICE: 2"));
    let reply = models.chat(COUNCIL).unwrap().complete(&request()).await.unwrap();
    assert_eq!((&*step(&reply), models.ledger().attempts().len()), ("B", 3));
    assert_eq!(models.ledger().total().total(), reply.usage.total());
}

#[test]
fn a_council_that_cannot_sit_says_why() {
    let two = "council.members = ['ollama/a', 'ollama/b']\nmodel.name = 'council'";
    for (text, expected) in [
        ("", "council.members: a council needs 2 to 8 models, and has 0"),
        ("council.members = ['ollama/a']", "and has 1"),
        ("council.members = ['ollama/a', 'council']", "council.members: a council cannot sit on"),
        ("council.members = ['ollama/a', 'olama/b']", "unknown provider `olama`"),
        (&format!("{two}\ncouncil.merger = 'embedded'"), "council.merger: the embedded model"),
        (&format!("{two}\nmodel.fallbacks = ['ollama/c']"), "a council has no fallbacks"),
        (&format!("{two}\nmodel.base_url = 'http://a.example'"), "are for custom/MODEL"),
    ] {
        let error = models(text).chat(COUNCIL).err().unwrap().to_string();
        assert!(error.contains(expected), "{error}");
    }
    let error = models(two).record("unused").chat(COUNCIL).err().unwrap().to_string();
    assert!(error.contains("--record saves one model's calls"), "{error}");
}

#[test]
fn a_judge_is_on_no_provider_of_a_council_that_works_and_the_reverse() {
    let strategy = |worker: &str, judge: &str| {
        let text = format!(
            "council.members = ['ollama/a', 'vllm/b']\nmodel.name = '{worker}'\nroles.judge = '{judge}'"
        );
        let settings = Layers::new().text("test", &text).unwrap().settings().unwrap();
        settings.strategy(&models(&text)).map(drop).map_err(|it| it.to_string())
    };
    for (worker, judge) in [("council", "vllm/c"), ("vllm/c", "council")] {
        let error = strategy(worker, judge).unwrap_err();
        assert!(error.contains("same provider") && error.contains("vllm/b"), "{error}");
    }
    assert_eq!(strategy("council", "llamacpp/c"), Ok(()));
}
