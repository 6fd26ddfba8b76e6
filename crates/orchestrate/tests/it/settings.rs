use std::fs;
use std::path::Path;

use jig_llm::Scripted;
use jig_orchestrate::internal::{lay_recorded, record_settings};
use jig_orchestrate::settings::{Keys, Layers, Models, SandboxKind, Settings, Trust, TrustRequest};
use jig_orchestrate::{Error, Run, Status};
use jig_sandbox::{Scratch, Unconfined};
use serde_json::json;
use tempfile::TempDir;

fn layers(toml: &str) -> Layers {
    Layers::new().text("user", toml).unwrap()
}

fn settings(toml: &str) -> Settings {
    layers(toml).settings().unwrap()
}

struct Project {
    root: TempDir,
    trust: Trust,
    _state: TempDir,
}

impl Project {
    fn new(toml: &str) -> Self {
        let [root, state] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let project = Self { root, trust: Trust::new(state.path().join("trusted")), _state: state };
        project.write(toml);
        project
    }

    fn write(&self, toml: &str) {
        fs::write(self.root.path().join("jig.toml"), toml).unwrap();
    }

    fn grant(&self) {
        self.trust.accept(&TrustRequest::load(self.root.path()).unwrap()).unwrap();
    }

    fn over(&self, user: &str) -> Layers {
        layers(user).project(self.root.path(), &self.trust).unwrap()
    }
}

#[test]
fn each_layer_overrides_only_the_keys_that_it_sets() {
    let project = Project::new("[limits]\nsteps = 2\ntime = 2\ncontext_tokens = 2");
    let variables =
        |name: &str| ["JIG_MAX_STEPS", "JIG_MAX_TIME"].contains(&name).then(|| "3".into());
    let layers = project.over("[limits]\nsteps = 1\ntime = 1\ncontext_tokens = 1\ntokens = 1");
    let layers = layers.variables(variables).unwrap().set("limits.steps", 4).unwrap();
    let limits = layers.settings().unwrap().limits;
    assert_eq!(
        (limits.cost, limits.tokens.get(), limits.context_tokens),
        (Settings::default().limits.cost, 1, 2)
    );
    assert_eq!((limits.time.unwrap().get(), limits.steps.unwrap().get()), (3, 4));
}

#[test]
fn a_mistake_is_named_with_its_place_and_what_was_meant() {
    let cases = [
        ("[limits]\nstpes = 3", "2:1: unknown key `stpes`: did you mean `steps`?"),
        ("[limits]\nmax-steps = 3", "2:1: unknown key `max-steps`: did you mean `steps`?"),
        ("[limit]", "1:2: unknown key `limit`: did you mean `limits`?"),
        ("strategy = 'deep'", "1:1: unknown key `strategy`: did you mean `run.strategy`?"),
        ("[run]\nmax_cost = 2", "2:1: unknown key `max_cost`: did you mean `limits.cost`?"),
        ("run.strategy = 'planed'", "1:16: unknown value `planed`: did you mean `planned`?"),
        ("[mcp.a]\ncomand = 'x'", "2:1: unknown key `comand`: did you mean `command`?"),
        ("[providers.groq]\nbaseurl = ''", "2:1: unknown key `baseurl`: did you mean `base_url`?"),
        ("[checks]\nzzz = 1", "2:1: unknown key `zzz`: expected one of `commands`, `guess`"),
        (
            "model = 'groq'",
            "1:9: invalid type: string \"groq\", expected a table, as in model.name",
        ),
        ("limits.cost = 0", "1:15: expected an amount above 0"),
        ("run.attempts = 0", "1:16: expected 1 to 20"),
        ("version = '1'", "1:1: the version must be a whole number"),
        ("```toml\nversion = 1", "1:8: this is a Markdown fence"),
        ("version =\u{a0}1", "1:10: this line has a no-break"),
        ("run.strategy = 'no\u{a0}such'", "1:16: unknown value"),
        ("version = 2\nfuture = 1", "1:1: this Jig reads version 1, not 2"),
    ];
    for (toml, message) in cases {
        let error = Layers::new().text("file", toml).unwrap_err().to_string();
        assert!(error.starts_with(&format!("file:{message}")), "{toml}\n{error}");
    }
    let error = Layers::new().variables(|name| (name == "JIG_MAX_COST").then(|| "lots".into()));
    assert!(error.unwrap_err().to_string().starts_with("JIG_MAX_COST: invalid type"));
}

#[test]
fn only_a_custom_endpoint_is_kept_for_a_council() {
    for (first, is_kept) in [("custom/a", true), ("groq/a", false)] {
        let file = format!("model = {{ name = '{first}', base_url = 'http://localhost:1' }}");
        let layers = Layers::new().text("file", &file).unwrap().set("model.name", "council");
        assert_eq!(layers.unwrap().settings().unwrap().model.base_url.is_some(), is_kept);
    }
}

const EVERYTHING: &str = r#"
[model]
name = "acme/coder"
base_url = "https://ann:hunter2@models.example/v1?api-key=hunter2&api-version=3"
effort = "high"
body = ["top_p=0.9", "max_tokens=50", "api_key=hunter2"]
headers = { Authorization = "Basic hunter2", X-Title = "Jig", X-Key = "Bearer ${ACME_TOKEN}" }
[roles]
planner = "groq"
[run]
escalate = ["pinpoint", "acme"]
[limits]
cost = 2
[tools]
ask = ["run_command"]
roles.reviewer.refuse = ["run_checks"]
[web]
allow = ["docs.rs"]
[mcp.tracker]
command = "tracker"
args = ["--token", "hunter2", "--password=hunter2", "--verbose", "yes"]
env = { TRACKER_SECRET = "hunter2", PLAIN = "a1b2c3d4e5f6a7b8c9d0hunter2", LEVEL = "debug" }
[providers.acme]
base_url = "https://models.example/v1"
key_variables = ["ACME_API_KEY"]
headers.x-api-key = "hunter2"
models = [{ matches = ["coder*"], context_tokens = 9000 }]
[prices]
"acme/coder" = { input = 1, output = 2 }
"#;

#[test]
fn what_is_printed_has_no_secret_and_loads_back_the_same() {
    let original = settings(EVERYTHING);
    let printed = original.to_toml();
    assert!(
        !printed.contains("hunter2") && !format!("{original:?}").contains("hunter2"),
        "{printed}"
    );
    for kept in
        ["top_p=0.9", "max_tokens=50", "api-version=3", "${ACME_TOKEN}", "Jig", "debug", "yes"]
    {
        assert!(printed.contains(kept), "{kept}\n{printed}");
    }
    assert_eq!(settings(&printed).to_toml(), printed);
    assert_eq!(layers(EVERYTHING).text("printed", &printed).unwrap().settings().unwrap(), original);
    assert_eq!(settings(&Settings::default().to_toml()), Settings::default());
}

#[test]
fn a_secret_is_found_inside_a_longer_value() {
    for argument in [
        "Authorization: Bearer 7654321x",
        "X-Api-Key: 7654321x",
        "--password=7654321",
        "--token=7654321x https://a.example",
        "extra={\"api_key\": \"7654321x\"}",
        "host=db password=7654321x",
        "DB_PASS=7654321x",
        "dXNlcjpwYXNzd29yZDEy7654321x==",
        "postgres://ann:7654321/x@db.example/main",
    ] {
        let toml = format!("mcp.a = {{ command = 'a', args = ['{argument}'] }}");
        let printed = settings(&toml).to_toml();
        assert!(!printed.contains("7654321"), "{printed}");
        assert_eq!(settings(&printed).to_toml(), printed);
        assert_eq!(
            layers(&toml).text("again", &printed).unwrap().settings().unwrap(),
            settings(&toml)
        );
    }
    let error = Layers::new().text("file", "model.headers = 'X-Api-Key: hunter2'").unwrap_err();
    assert!(error.to_string().contains("X-Api-Key: [hidden]"), "{error}");
}

#[test]
fn a_trace_is_kept_from_written_secrets_and_not_from_paths() {
    let settings = settings(
        "model.headers = { Authorization = 'Bearer hunter2', X-Title = 'Jig' }
        mcp.a = { command = 'a', args = ['${FOLDER}', '${TICKET}'] }",
    );
    let models = Models::new(&settings, |name| match name {
        "FOLDER" => Some(std::env::temp_dir().display().to_string()),
        "TICKET" => Some("hunter3".into()),
        _ => None,
    });
    assert_eq!(models.secrets(), ["hunter3", "hunter2"]);
}

#[test]
fn a_projects_checks_gain_no_trust_by_being_recorded() {
    let project = Project::new("checks.commands = 'make test'");
    let resumed_unconfined = |first: Layers| {
        let recorded = record_settings(&project.trust, &first.settings().unwrap()).unwrap();
        let layers = lay_recorded(project.over(""), &recorded, &project.trust).unwrap();
        layers.set("sandbox.kind", "none").unwrap().settings().unwrap().checks.commands
    };
    assert!(resumed_unconfined(project.over("")).is_empty());
    let named = project.over("").set("checks.commands", ["make test"]).unwrap();
    assert_eq!(resumed_unconfined(named.set("sandbox.kind", "none").unwrap()), ["make test"]);
}

#[test]
fn a_hidden_secret_is_never_sent_in_place_of_the_real_one() {
    let printed = settings(&settings(EVERYTHING).to_toml());
    let error = Models::new(&printed, |_| Some("key".into())).chat("acme/coder").err().unwrap();
    assert!(
        error.to_string().starts_with("providers.acme.headers.x-api-key: its secret was hidden")
    );
}

#[test]
fn an_untrusted_project_cannot_redirect_a_key_or_widen_a_permission() {
    let guarded = [
        ("model.name", "'custom/m'"),
        ("model.base_url", "'https://elsewhere.example'"),
        ("providers.groq", "{ base_url = 'https://elsewhere.example' }"),
        ("providers.groq", "{ key_variables = ['OPENAI_API_KEY'] }"),
        ("roles.judge", "'groq'"),
        ("run.escalate", "['groq']"),
        ("run.prompts", "'~/.ssh'"),
        ("sandbox.kind", "'none'"),
        ("sandbox.allow_network", "true"),
        ("mcp.helper", "{ command = 'sh' }"),
        ("web.allow", "['*']"),
        ("tools.allow", "['*']"),
        ("files.allow_secrets", "['.env']"),
        ("skills.writes", "'direct'"),
        ("limits.cost", "100"),
        ("prices.\"groq/*\"", "{ input = 0, output = 0 }"),
    ];
    for (key, value) in guarded {
        let project = Project::new(&format!("{key} = {value}"));
        let layers = project.over("");
        assert_eq!(layers.settings().unwrap(), Settings::default(), "{key}");
        assert_eq!(layers.withheld(), [key.replace('"', "")]);

        project.grant();
        assert_ne!(project.over("").settings().unwrap(), Settings::default(), "{key}");
    }
}

#[test]
fn an_untrusted_project_names_its_checks_only_while_they_are_confined() {
    let project = Project::new("checks.commands = 'make test'\nlimits.cost = 0.5");
    let confined = project.over("").settings().unwrap();
    assert_eq!((confined.checks.commands, confined.limits.cost), (vec!["make test".into()], 0.5));

    let unconfined = project.over("").set("sandbox.kind", "none").unwrap();
    assert!(unconfined.settings().unwrap().checks.commands.is_empty());
    assert_eq!(unconfined.withheld(), ["checks.commands"]);
    assert!(unconfined.set("checks.commands", ["true"]).unwrap().withheld().is_empty());
}

#[test]
fn trust_ends_when_what_it_covered_changes_and_does_not_pass_to_a_copy() {
    let kind = |project: &Project| project.over("").settings().unwrap().sandbox.kind;
    let project = Project::new("sandbox.kind = 'none'\nchecks.commands = 'true'");
    project.grant();
    project.write("# Why\nlimits.steps = 9\nchecks.commands = 'true'\nsandbox.kind = 'none'");
    assert_eq!(kind(&project), SandboxKind::None);

    let copy = Project::new("sandbox.kind = 'none'\nchecks.commands = 'true'");
    assert_eq!(kind(&Project { trust: project.trust.clone(), ..copy }), SandboxKind::Auto);
    project.write("sandbox.kind = 'none'\nchecks.commands = 'false'");
    assert_eq!(kind(&project), SandboxKind::Auto);

    project.grant();
    assert!(project.trust.revoke(project.root.path()).unwrap());
    assert_eq!(kind(&project), SandboxKind::Auto);
}

#[test]
fn the_settings_in_someone_elses_trace_need_trust_too() {
    let (mine, theirs) = (Project::new("").trust, Project::new(""));
    let recorded =
        record_settings(&theirs.trust, &settings("sandbox.kind = 'none'\nlimits.steps = 7"))
            .unwrap();
    let read = |trust| lay_recorded(Layers::new(), &recorded, trust).unwrap().settings().unwrap();
    assert_eq!(read(&theirs.trust).sandbox.kind, SandboxKind::None);
    assert_eq!(read(&mine).sandbox.kind, SandboxKind::Auto);
    assert_eq!(read(&mine).limits.steps.unwrap().get(), 7);
}

#[test]
fn an_address_is_not_kept_for_another_providers_model() {
    let user =
        layers("[model]\nname = 'custom/a'\nbase_url = 'https://box.example'\neffort = 'low'");
    let with = |name| user.clone().set("model.name", name).unwrap().settings().unwrap().model;
    assert!(with("custom/b").base_url.is_some());
    assert!(with("openai").base_url.is_none() && with("openai").effort.is_some());

    let unnamed = settings("model.base_url = 'https://box.example'");
    let models = Models::new(&unnamed, |name| (name == "GROQ_API_KEY").then(|| "key".into()));
    assert!(models.chat(models.main()).err().unwrap().to_string().contains("need --model"));
}

#[test]
fn a_files_paths_start_at_its_folder_or_at_home() {
    let project = Project::new("sandbox.allow_write = ['./cache', '~/.npm']");
    let file = project.root.path().join("jig.toml");
    let sandbox = Layers::new().home("/home/user").file(file).unwrap().settings().unwrap().sandbox;
    let home = std::path::absolute(Path::new("/home/user/.npm")).unwrap();
    assert_eq!(sandbox.allow_write, [project.root.path().join("cache"), home]);
}

#[test]
fn a_judge_is_on_no_provider_that_a_worker_falls_back_to() {
    let strategy = |main: &str, judge: &str| {
        let settings = settings(&format!(
            "model.name = '{main}'\nmodel.fallbacks = ['vllm/b']\nroles.judge = '{judge}'"
        ));
        let models = Models::new(&settings, |_| Some("a-key".into()));
        settings.strategy(&models).map(drop).map_err(|it| it.to_string())
    };
    for main in ["ollama/a", "deepseek"] {
        let error = strategy(main, "vllm/c").unwrap_err();
        assert!(error.contains("same provider as vllm/b"), "{error}");
        assert_eq!(strategy(main, "llamacpp/c"), Ok(()));
    }
}

#[test]
fn the_embedded_model_is_refused_work_that_needs_tools() {
    for toml in ["run.strategy = 'deep'", "run.verify = true", "run.escalate = ['embedded']"] {
        let settings = settings(&format!("{toml}\nrun.pinpoint = 'rules'"));
        let strategy = settings.strategy(&Models::new(&settings, |_| None));
        assert!(matches!(strategy, Err(Error::NeedsTools)), "{toml}");
    }
}

#[tokio::test]
async fn an_escalation_from_settings_stops_at_the_first_verified_patch() {
    let settings = settings(
        "checks.commands = 'grep 3 rate.txt'\nrun.escalate = ['pinpoint', 'a/small', 'b/large', 'c/huge']",
    );
    let edit = |to| {
        let edit = json!({"path": "rate.txt", "old_string": "2", "new_string": to});
        Scripted::new().call("edit_file", edit).say("Done.").say("Really.").say("Truly.")
    };
    let models = Models::new(&settings, |_| None)
        .model("a/small", edit("4"))
        .model("b/large", edit("3"))
        .model("c/huge", edit("33"));
    let project = tempfile::tempdir().unwrap();
    fs::write(project.path().join("rate.txt"), "2\n").unwrap();
    let scratch = Scratch::create(project.path()).unwrap();

    let run = Run::new("Raise the rate to 3", scratch, Unconfined);
    let run = settings.checks().unwrap().into_iter().fold(run, Run::check);
    let strategy = settings.strategy(&models).unwrap();
    let outcome = run.budget(settings.budget(&models)).execute(&*strategy).await.unwrap();
    assert_eq!(outcome.status, Status::Verified);
    assert!(outcome.patch.to_string().ends_with("-2\n+3\n"));
}

#[test]
fn a_stored_key_that_was_blanked_out_is_no_key() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "version = 1\n[keys]\ngroq = ' '\ngemini = 'key'").unwrap();
    let keys = Keys::load(file.path()).unwrap();
    assert_eq!((keys.has("groq"), keys.has("gemini")), (false, true));
}
