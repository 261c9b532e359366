//! Small values that the browser keeps, as JSON. A browser that keeps nothing gives the defaults.

use leptos::prelude::window;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::host;

#[derive(Clone, Copy)]
pub(crate) enum Storage {
    /// Until the tab is closed.
    Tab,
    /// Until the user clears it. All HTML files on a disk can read each other's storage, so in an
    /// exported file this is the tab's.
    Site,
}

impl Storage {
    pub(crate) fn open(self) -> Option<web_sys::Storage> {
        match self {
            Storage::Site if !host::is_one_file() => window().local_storage().ok()?,
            _ => window().session_storage().ok()?,
        }
    }

    pub(crate) fn get<T: DeserializeOwned + Default>(self, key: &str) -> T {
        self.open().and_then(|it| host::parse_json(&it.get_item(key).ok()??)).unwrap_or_default()
    }

    /// Returns false if the storage is full or forbidden.
    pub(crate) fn set(self, key: &str, value: &impl Serialize) -> bool {
        let json = serde_wasm_bindgen::to_value(value)
            .ok()
            .and_then(|it| js_sys::JSON::stringify(&it).ok());
        let stored = self.open().zip(json).map(|(it, json)| it.set_item(key, &String::from(json)));
        stored.is_some_and(|it| it.is_ok())
    }
}
