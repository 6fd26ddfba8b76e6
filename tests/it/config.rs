use std::fs;
use std::process::Command;

use serde_json::json;

use crate::ask::{document, says};
use crate::fixture::{CHECK, Fixture, Server, edit};

#[test]
fn a_provider_and_its_price_are_added_in_a_file_saved_on_windows() {
    let (status, mut body) = says("Hello");
    body["usage"] = json!({"prompt_tokens": 2_000_000, "completion_tokens": 500_000});
    let (fixture, server) = (Fixture::new(), Server::start([(status, body)]));
    let lines = [
        "\u{feff}version = 1",
        "[providers.acme]",
        &format!("base_url = '{}'", server.url),
        "key_variables = ['ACME_API_KEY']",
        "default_model = 'coder'",
        "[prices]",
        "'acme/*' = { input = 1, output = 0.5 }",
    ];
    fixture.configure(&lines.join("\r\n"));
    let mut ask = fixture.jig(&["ask", "Hi"]);
    ask.env("ACME_API_KEYS", "one,two");
    let (_, document, _) = document(ask);
    assert_eq!(
        (&document["model"], &document["usage"]["cost"]),
        (&json!("acme/coder"), &json!(2.25))
    );
}

#[test]
fn a_mistake_is_named_with_its_place() {
    let cases = [
        ("version = 2\nfuture = 1", ":1:1: this Jig reads version 1, not 2"),
        ("[provider.acme]", ":1:2: unknown key `provider`: did you mean `providers`?"),
        ("[providers.groq]\napi_key = 'secret'", ":2:1: unknown key `api_key`"),
        ("[providers.groq]\nheaders.a = 'secret", ":2:20: "),
        ("[providers.groq]\napi = 'grpc'", ":2:7: unknown value `grpc`"),
        ("\n[providers.acme]", ":2:12: `acme` is not built in, so it needs a base_url"),
        ("[providers.vllm]\nbase_url = 'box:8000'", ":1:12: the base_url of `vllm` must start"),
        ("[providers.groq]\ndefault_model = ''", ":1:12: the default_model of `groq` is empty"),
        ("[providers.embedded]", ":1:12: a provider cannot be called"),
        ("[prices]\ngpt = { input = 1, output = 1 }", ":2:1: `gpt` is not \"PROVIDER/MODEL\""),
        ("[prices]\n'groq/m' = { input = -1, output = 1 }", ":2:22: expected US dollars"),
        ("[prices]\n'groq/m' = { input = 1 }", ":2:12: missing field `output`"),
    ];
    let fixture = Fixture::new();
    for (toml, message) in cases {
        fixture.configure(toml);
        let (exit, _, stderr) = document(fixture.jig(&["ask", "--model", "custom/m", "Hi"]));
        let is_named = stderr.contains(&format!("config.toml{message}"));
        assert!(exit == 2 && is_named && !stderr.contains("secret"), "{toml}\n{stderr}");
    }
}

fn printed(mut jig: Command) -> String {
    let output = jig.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn every_layer_shows_in_what_is_printed_and_that_loads_back_the_same() {
    let fixture = Fixture::new();
    fixture.configure("[limits]\nsteps = 1\ntime = 1\ncost = 3\ncontext_tokens = 1");
    let project_file = fixture.project.path().join("jig.toml");
    fs::write(&project_file, "[limits]\nsteps = 2\ntime = 2\ncontext_tokens = 2").unwrap();
    let mut jig = fixture.jig(&["config", "--max-steps", "4", "--role", "planner=groq"]);
    jig.envs([("JIG_MAX_STEPS", "3"), ("JIG_MAX_TIME", "3"), ("GROQ_API_KEY", "hunter2")]);
    let text = printed(jig);
    for line in
        ["cost = 3.0", "context_tokens = 2", "time = 3", "steps = 4", r#"planner = ["groq"]"#]
    {
        assert!(text.lines().any(|it| it == line) && !text.contains("hunter2"), "{line}\n{text}");
    }

    fs::remove_file(project_file).unwrap();
    fixture.configure(&text);
    assert_eq!(printed(fixture.jig(&["config"])), text);
}

#[test]
fn a_projects_endpoint_gets_no_key_until_it_is_trusted() {
    let (mine, theirs) = (Server::start([says("Mine")]), Server::start([says("Theirs")]));
    let fixture = Fixture::new();
    let groq_at = |server: &Server| format!("providers.groq.base_url = '{}'", server.url);
    fixture.configure(&groq_at(&mine));
    fs::write(fixture.project.path().join("jig.toml"), groq_at(&theirs)).unwrap();
    let ask = || {
        let mut ask = fixture.jig(&["ask", "--model", "groq/m", "Hi"]);
        ask.env("GROQ_API_KEY", "key");
        document(ask)
    };

    let (_, answer, stderr) = ask();
    assert_eq!((&answer["text"], theirs.heads().len()), (&json!("Mine"), 0));
    assert!(stderr.contains("ignored: providers.groq") && stderr.contains("jig config trust"));
    assert!(printed(fixture.jig(&["config", "trust"])).contains(&theirs.url));
    assert_eq!(ask().1["text"], "Theirs");
}

#[test]
fn the_prompts_that_are_written_out_can_be_edited_and_used() {
    let (fixture, server) = (Fixture::new(), Server::start([edit("rate=3")]));
    let folder = fixture.home.path().join("prompts");
    let folder_name = folder.to_str().unwrap();
    printed(fixture.jig(&["config", "prompts", folder_name]));
    fs::write(folder.join("implementer.md"), "Work in silence.").unwrap();
    printed(fixture.jig(&["config", "prompts", folder_name]));

    printed(fixture.run(&server, &["--check", CHECK, "--prompts", folder_name]));
    assert_eq!(server.bodies()[0]["messages"][0]["content"], "Work in silence.");
}
