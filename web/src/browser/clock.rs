//! Dates, as the user's own browser writes them.

use js_sys::Date;
use wasm_bindgen::JsValue;

/// Takes milliseconds since 1970.
pub(crate) fn date_and_time(time: f64) -> String {
    Date::new(&time.into()).to_locale_string("default", &JsValue::UNDEFINED).into()
}
