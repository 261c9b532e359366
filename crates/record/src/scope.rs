//! What instrumented code calls.

use std::borrow::Cow;
use std::marker::PhantomData;

use crate::recorder::{FrameId, is_capturing, with_recorder};
use crate::{Kind, Value};

/// Opens a [`Scope`] with a [`Kind`], a name and any arguments. Outside a capture, neither the name
/// nor the arguments are evaluated.
///
/// ```
/// # let (chunk, rows) = (3, 1024);
/// let _scan = flamewalk_record::scope!(Execute, "scan", chunk = chunk, rows = rows);
/// ```
///
/// flamewalk writes text arguments called `input` and `output` on the frame.
#[macro_export]
macro_rules! scope {
    ($kind:ident, $name:expr $(, $key:ident = $value:expr)* $(,)?) => {
        if $crate::is_capturing() {
            $crate::Scope::begin(
                $crate::Kind::$kind,
                $name,
                ::std::vec![$((::std::stringify!($key), $crate::Value::from($value))),*],
            )
        } else {
            $crate::Scope::IDLE
        }
    };
}

/// A guard that ends its frame when dropped. Giving it an outcome makes the frame a decision.
#[derive(Debug)]
#[must_use = "the frame ends when this is dropped"]
pub struct Scope {
    frame: Option<FrameId>,
    /// A scope belongs to its thread's recorder, so it must not be `Send`.
    not_send: PhantomData<*const ()>,
}

impl Scope {
    #[doc(hidden)]
    pub const IDLE: Scope = Scope { frame: None, not_send: PhantomData };

    #[doc(hidden)]
    pub fn begin(
        kind: Kind,
        name: impl Into<Cow<'static, str>>,
        args: Vec<(&'static str, Value)>,
    ) -> Scope {
        let name = name.into();
        Scope {
            frame: with_recorder(|recorder| recorder.begin(kind, name, args)),
            not_send: PhantomData,
        }
    }

    /// Sets an argument. `value` is called only in a capture.
    #[inline]
    pub fn arg<V: Into<Value>>(&self, key: &'static str, value: impl FnOnce() -> V) -> &Scope {
        if let Some(frame) = self.frame {
            set(frame, key, value().into());
        }
        self
    }

    /// Records that the rule or kernel did its work.
    #[inline]
    pub fn applied(&self) -> &Scope {
        self.arg("outcome", || Value::word("applied"))
    }

    /// Records that the rule was meant for this input but refused it. `reason` is called only in a
    /// capture.
    #[inline]
    pub fn declined<R: ToString>(&self, reason: impl FnOnce() -> R) -> &Scope {
        self.arg("outcome", || Value::word("declined")).arg("reason", || reason().to_string())
    }

    /// Records that the rule was not meant for this input.
    #[inline]
    pub fn no_match(&self) -> &Scope {
        self.arg("outcome", || Value::word("no-match"))
    }

    /// Attaches the plan or program as it is before the rule runs. With [`Scope::after`], flamewalk
    /// shows what the rule changed. `text` is called only in a capture.
    #[inline]
    pub fn before<T: ToString>(&self, text: impl FnOnce() -> T) -> &Scope {
        self.arg("before", || text().to_string())
    }

    /// Attaches the plan or program as the rule has left it. `text` is called only in a capture.
    #[inline]
    pub fn after<T: ToString>(&self, text: impl FnOnce() -> T) -> &Scope {
        self.arg("after", || text().to_string())
    }

    /// Records whether the pass changed anything. The executed-only view hides an `Optimize` frame
    /// that changed nothing, along with its subtree.
    #[inline]
    pub fn changed(&self, changed: bool) -> &Scope {
        self.arg("changed", || changed)
    }

    /// Marks the frame as only structure, such as one iteration of a fixpoint loop. The
    /// executed-only view hides such frames.
    #[inline]
    pub fn bookkeeping(&self) -> &Scope {
        self.arg("bookkeeping", || true)
    }
}

impl Drop for Scope {
    #[inline]
    fn drop(&mut self) {
        self.frame.into_iter().for_each(end);
    }
}

fn set(frame: FrameId, key: &'static str, value: Value) {
    with_recorder(|recorder| recorder.frame(frame).map(|frame| frame.set(key, value)));
}

fn end(frame: FrameId) {
    if std::thread::panicking() {
        set(frame, "panicked", true.into());
    }
    with_recorder(|recorder| recorder.end(frame));
}

/// Sets a counter's value from now on. `value` is called only in a capture.
#[inline]
pub fn counter(name: &'static str, value: impl FnOnce() -> f64) {
    if is_capturing() {
        let value = value();
        with_recorder(|recorder| recorder.sample(name, value));
    }
}
