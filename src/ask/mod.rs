//! `jig ask`.

mod input;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use jig_llm::layers::Ledger;
use jig_llm::typed::Typed;
use jig_llm::{Delta, Error, Finish, Message, Model, OnDelta, Reply, Request};
use serde_json::{Value, json};

use crate::config::Config;
use crate::failure::Failure;
use crate::folders;
use crate::models::{self, ModelArguments, Purpose};
use crate::terminal::{DIM, PLAIN, Terminal, paint};

#[derive(Debug, Args)]
pub(crate) struct AskArguments {
    /// What to say to the model [default: standard input]
    prompt: Option<String>,
    /// Standing instructions
    #[arg(long, value_name = "TEXT")]
    system: Option<String>,
    /// A picture to show the model; may be repeated
    #[arg(long = "image", value_name = "FILE")]
    images: Vec<PathBuf>,
    /// A JSON Schema that the answer must fit
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// Ask for the reply in one piece
    #[arg(long)]
    no_stream: bool,
    /// The project whose settings count
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    #[command(flatten)]
    model: ModelArguments,
}

pub(crate) async fn ask(arguments: AskArguments, terminal: &Terminal) -> Result<ExitCode, Failure> {
    folders::check_root(&arguments.root)?;
    let typed = arguments.schema.as_deref().map(input::schema).transpose()?;
    let settings = Config::load(Some(&arguments.root), &arguments.model, terminal)?.settings;
    let mut request = request(&arguments)?;
    request.max_output_tokens = settings.model.max_output_tokens.map(Into::into);
    let models = models::open(&settings, &arguments.model, Purpose::Ask, terminal)?;
    let (model, ledger) = (models.chat(models.main())?, models.ledger());
    if settings.model.name.is_none() && arguments.model.replay.is_none() {
        terminal.say(DIM, &format!("Asking {}; --model names another.", model.name()));
    }

    // What has gone down a pipe cannot be taken back if the attempt then fails.
    let is_live = std::io::stdout().is_terminal() && !terminal.is_json() && typed.is_none();
    let mut has_shown = false;
    let mut show = |delta: Delta<'_>| match delta {
        Delta::Text(text) if is_live => {
            has_shown = true;
            terminal.print(&paint(PLAIN, text));
        }
        Delta::Restart if std::mem::take(&mut has_shown) => {
            terminal.print("\n");
            terminal.warn("that reply failed; starting again");
        }
        _ => {}
    };
    terminal.busy(&format!("asking {}", model.name()));
    let reader = (!arguments.no_stream).then_some(&mut show as OnDelta<'_>);
    let result = call(&model, &request, typed.as_ref(), reader).await;
    if has_shown {
        terminal.print("\n");
    }
    let (mut reply, value) = match result {
        Ok(answer) => answer,
        Err(error) => return Ok(fail(&error, ledger, terminal)),
    };

    let warnings = warnings(&reply, terminal.is_json());
    reply.warnings.extend(warnings);
    if terminal.is_json() {
        terminal.print_json(&document(&reply, value, ledger));
    } else if !has_shown {
        let text = value.map_or_else(|| reply.message.text(), |value| value.to_string());
        terminal.print(&paint(PLAIN, &(text + "\n")));
    }
    reply.warnings.iter().for_each(|warning| terminal.warn(warning));
    Ok(ExitCode::SUCCESS)
}

/// What the output alone would not show.
fn warnings(reply: &Reply, shows_calls: bool) -> Vec<String> {
    let calls = reply.message.tool_calls().filter_map(|call| {
        let (name, arguments) = (&call.name, &call.arguments);
        // Llama sends `null` to a tool that has no parameters.
        if !arguments.is_object() && !arguments.is_null() {
            return Some(format!("the arguments of the call to `{name}` are not a JSON object"));
        }
        (!shows_calls).then(|| format!("the model called `{name}`, which was not run: {arguments}"))
    });
    let cut = (reply.finish == Finish::Length)
        .then(|| "the reply was cut short; see --max-output-tokens".to_owned());
    calls.chain(cut).collect()
}

fn request(arguments: &AskArguments) -> Result<Request, Failure> {
    let images: Result<Vec<_>, _> =
        arguments.images.iter().map(|path| input::image(path)).collect();
    let images = images?.into_iter();
    let prompt = images
        .fold(Message::user(input::prompt(arguments.prompt.as_deref())?), Message::with_image);
    let request = Request::new(arguments.system.iter().map(Message::system).chain([prompt]));
    Ok(request)
}

async fn call(
    model: &Arc<dyn Model>,
    request: &Request,
    typed: Option<&Typed<Value>>,
    reader: Option<OnDelta<'_>>,
) -> Result<(Reply, Option<Value>), Error> {
    let answer = match (typed, reader) {
        (None, None) => return Ok((model.complete(request).await?, None)),
        (None, Some(reader)) => return Ok((model.stream(request, reader).await?, None)),
        (Some(typed), None) => typed.ask(model, request).await?,
        (Some(typed), Some(reader)) => typed.stream(model, request, reader).await?,
    };
    Ok((answer.reply, Some(answer.value)))
}

/// A failed call still costs, and may have got as far as some reasoning.
fn fail(error: &Error, ledger: &Ledger, terminal: &Terminal) -> ExitCode {
    let failure = Failure::from(error);
    if terminal.is_json() {
        let mut document =
            json!({"error": failure, "usage": ledger.total(), "attempts": ledger.attempts().len()});
        document["error"]["kind"] = json!(error.kind());
        if let Some(message) = error.partial() {
            document["error"]["text"] = message.text().into();
            document["error"]["reasoning"] = reasoning(message).into();
        }
        terminal.print_json(&document);
    }
    terminal.error(&failure.message);
    failure.exit_code()
}

fn document(reply: &Reply, value: Option<Value>, ledger: &Ledger) -> Value {
    let calls = reply.message.tool_calls();
    let calls = calls.map(|it| json!({"id": it.id, "name": it.name, "arguments": it.arguments}));
    let mut document = json!({
        "text": reply.message.text(),
        "reasoning": reasoning(&reply.message),
        "tool_calls": calls.collect::<Value>(),
        "finish": reply.finish,
        "usage": ledger.total(),
        "model": reply.model,
        "attempts": ledger.attempts().len(),
        "warnings": reply.warnings,
    });
    if let Some(value) = value {
        document["value"] = value;
    }
    document
}

fn reasoning(message: &Message) -> String {
    message.reasoning().map(|it| it.text.as_str()).collect()
}
