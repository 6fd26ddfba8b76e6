use super::*;

const KEY: &str = "sk-0123456789";

fn source(keys: &Value, provider: &str) -> Value {
    let providers = keys["providers"].as_array().unwrap();
    providers.iter().find(|it| it["name"] == provider).unwrap()["source"].clone()
}

#[tokio::test]
async fn a_key_is_stored_privately_picks_the_model_and_never_comes_back() {
    let machine = Machine::new();
    let page = Page::open(machine.options().bind().await.unwrap());
    assert_eq!(page.get("project").await["model"], "embedded");
    let wrong =
        [("groq", " ", 400), ("groq", "two words", 400), ("groq", "é", 400), ("no", KEY, 404)];
    for (provider, key, status) in wrong {
        assert_eq!(
            page.send(Method::PUT, &format!("keys/{provider}"), json!({"key": key})).await.0,
            status
        );
    }

    let (_, keys) =
        page.send(Method::PUT, "keys/deepseek", json!({"key": format!(" {KEY}\n")})).await;
    let project = page.get("project").await;
    assert_eq!(
        [source(&keys, "deepseek"), source(&keys, "openai")],
        [json!("stored"), json!(null)]
    );
    assert_eq!(project["model"], "deepseek");
    assert!(!format!("{keys}{project}").contains("01234"));
    let file = machine.path("jig/config/credentials.toml");
    assert_eq!(
        fs::read_to_string(&file).unwrap(),
        format!("version = 1\n\n[keys]\ndeepseek = \"{KEY}\"\n")
    );
    assert!(jig_files::is_secret(file.to_str().unwrap()));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);

    let (_, keys) = page.send(Method::DELETE, "keys/deepseek", json!({})).await;
    assert_eq!(source(&keys, "deepseek"), Value::Null);
    assert!(!fs::read_to_string(&file).unwrap().contains(KEY));
}

#[tokio::test]
async fn a_file_of_keys_that_cannot_be_read_is_neither_quoted_nor_replaced() {
    let machine = Machine::new();
    let page = machine.serve(Scripted::new()).await;
    for (text, words) in
        [("version = 2", "version 1, not 2"), ("openai = sk-0123456789", "mend it")]
    {
        machine.write("jig/config/credentials.toml", text);
        let (status, body) =
            page.send(Method::PUT, "keys/groq", json!({"key": "another-key"})).await;
        let message = body["error"]["message"].as_str().unwrap();
        assert!(status == 400 && message.contains(words) && !message.contains(KEY), "{message}");
        assert_eq!(fs::read_to_string(machine.path("jig/config/credentials.toml")).unwrap(), text);
    }
}

#[tokio::test]
async fn a_key_that_a_model_repeats_is_hidden_and_a_project_that_holds_the_keys_is_refused() {
    let machine = Machine::new();
    let page = machine.serve(command(Scripted::new(), &format!("echo {KEY}"))).await;
    page.send(Method::PUT, "keys/openai", json!({"key": KEY})).await;
    let mut watch = page.watch(&page.run().await, 0).await;
    assert_eq!(watch.question().await["subject"], "echo [jig:hidden-key]");
    assert!(watch.last("replied").to_string().contains("echo [jig:hidden-key]"));

    let above = page.start(json!({"kind": "run", "goal": "Tidy up", "root": ".."})).await;
    let error = page.settled(&above).await.state["error"].to_string();
    assert!(error.contains("holds your stored keys"), "{error}");
    page.close().await;
}

#[tokio::test]
async fn a_projects_settings_count_only_once_they_are_trusted_as_shown() {
    let machine = Machine::new();
    machine.write("project/jig.toml", "model.name = 'groq/a'\nrun.strategy = 'deep'");
    let page = machine.serve(Scripted::new()).await;
    let shown = page.get("project").await;
    assert_eq!([&shown["model"], &shown["strategy"]], ["test/main", "deep"]);
    assert_eq!(shown["trust"]["withheld"], json!(["model.name"]));

    let agreement =
        |shown: &Value| json!({"root": shown["root"], "digest": shown["trust"]["digest"]});
    machine.write("project/jig.toml", "model.name = 'groq/b'");
    page.refuses("project/trust", agreement(&shown), 409, "has changed").await;
    let shown = page.get("project").await;
    assert!(shown["trust"]["text"].as_str().unwrap().contains("groq/b"));
    let trusted = page.post("project/trust", agreement(&shown)).await;
    assert_eq!([&trusted["model"], &trusted["trust"]], [&json!("groq/b"), &Value::Null]);
}

#[tokio::test]
async fn folders_are_listed_without_files_or_hidden_ones() {
    let machine = Machine::new();
    for file in ["project/b/Cargo.toml", "project/A/notes", "project/.git/HEAD"] {
        machine.write(file, "");
    }
    let page = machine.serve(Scripted::new()).await;
    let folder = |name: &str, is_project: bool| json!({"name": name, "path": machine.path("project").join(name), "is_project": is_project});
    assert_eq!(
        page.get("folders").await["folders"],
        json!([folder("A", false), folder("b", true)])
    );
    assert_eq!(page.get("folders?path=b").await["parent"], json!(machine.path("project")));
}

#[tokio::test]
async fn a_models_proposals_wait_to_be_approved_or_rejected() {
    let machine = Machine::new();
    machine.write("jig/config/config.toml", "sandbox.kind = 'none'\nskills.writes = 'propose'");
    let propose = |script: Scripted, name: &str| {
        let skill = json!({"name": name, "description": "When rates change.", "action": "create", "content": "Edit fees.ini."});
        script.call("write_skill", skill)
    };
    let page =
        machine.serve(finish(edit(propose(propose(Scripted::new(), "kept"), "dropped")))).await;
    let watch = page.settled(&page.run().await).await;
    let waiting = page.get("skills").await;
    let id = |name: &str| {
        let found = waiting["proposals"].as_array().unwrap().iter().find(|it| it["skill"] == name);
        found.unwrap_or_else(|| panic!("{:?}", watch.events))["id"].as_str().unwrap()
    };
    assert_eq!(waiting["skills"], json!([]));

    page.post(&format!("skills/{}/reject", id("dropped")), json!({})).await;
    page.refuses(&format!("skills/{}/approve", id("dropped")), json!({}), 404, "no proposal").await;
    let left = page.post(&format!("skills/{}/approve", id("kept")), json!({})).await;
    assert_eq!([&left["skills"][0]["name"], &left["proposals"]], [&json!("kept"), &json!([])]);
    assert!(machine.path("jig/config/skills/kept/SKILL.md").exists());
}

#[tokio::test]
async fn an_address_that_was_given_for_no_model_gets_no_providers_key() {
    let machine = Machine::new();
    let unused = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("model.base_url = 'http://{}'", unused.local_addr().unwrap());
    machine.write("jig/config/config.toml", &address);
    let page = Page::open(machine.options().bind().await.unwrap());
    page.send(Method::PUT, "keys/openai", json!({"key": KEY})).await;
    let chat = |model: &str| json!({"kind": "chat", "model": model});
    page.refuses("sessions", chat("openai/x"), 400, "not used for openai").await;
    page.post("sessions", chat("custom/x")).await;
    page.close().await;
}
