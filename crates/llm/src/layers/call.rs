use crate::{Delta, Error, Message, Model, OnDelta, Part, Reply, Request};

/// One call of a layer, streamed or not, which may take several attempts.
pub(crate) struct Call<'a> {
    reader: Option<OnDelta<'a>>,
    has_output: bool,
}

impl<'a> Call<'a> {
    pub(crate) fn new(reader: Option<OnDelta<'a>>) -> Self {
        Self { reader, has_output: false }
    }

    /// Makes the reader forget any earlier attempt. `None` if the call is not streamed.
    pub(crate) fn begin(&mut self) -> Option<impl FnMut(Delta<'_>) + Send> {
        let (reader, has_output) = (self.reader.as_mut()?, &mut self.has_output);
        let mut forward = move |delta: Delta<'_>| {
            let is_output = delta != Delta::Restart;
            if std::mem::replace(has_output, is_output) || is_output {
                reader(delta);
            }
        };
        forward(Delta::Restart);
        Some(forward)
    }

    pub(crate) async fn attempt(
        &mut self,
        model: &(impl Model + ?Sized),
        request: &Request,
    ) -> Result<Reply, Error> {
        match self.begin() {
            Some(mut reader) => model.stream(request, &mut reader).await,
            None => model.complete(request).await,
        }
    }
}

/// Streams a message that is already whole, a word at a time.
pub(crate) fn play(message: &Message, reader: OnDelta<'_>) {
    for part in &message.parts {
        match part {
            Part::Text(text) => text.split_inclusive(' ').for_each(|it| reader(Delta::Text(it))),
            Part::Reasoning(it) if !it.text.is_empty() => reader(Delta::Reasoning(&it.text)),
            _ => {}
        }
    }
}

/// Makes a [`Model`] of a type with two methods: `describe`, which gives its name and
/// capabilities, and `answer`, which serves streamed and whole calls alike.
macro_rules! layer {
    ($layer:ident) => {
        #[async_trait::async_trait]
        impl<M: $crate::Model> $crate::Model for $layer<M> {
            fn name(&self) -> &str {
                self.describe().0
            }

            fn capabilities(&self) -> $crate::Capabilities {
                self.describe().1
            }

            async fn stream(
                &self,
                request: &$crate::Request,
                on_delta: $crate::OnDelta<'_>,
            ) -> Result<$crate::Reply, $crate::Error> {
                self.answer(request, $crate::layers::Call::new(Some(on_delta))).await
            }

            async fn complete(
                &self,
                request: &$crate::Request,
            ) -> Result<$crate::Reply, $crate::Error> {
                self.answer(request, $crate::layers::Call::new(None)).await
            }
        }
    };
}

pub(crate) use layer;
