//! Which requests the local server answers.
//!
//! A web page can point its own host name at loopback, so the Host header must name this machine.
//! A browser lets any page open a WebSocket to anywhere, so the socket also checks the Origin.

use axum::http::HeaderMap;
use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use url::Url;

#[derive(Clone)]
pub(crate) struct Access {
    /// The address at which a proxy offers this server, if the user has named one.
    pub(crate) proxy: Option<Url>,
}

impl Access {
    /// Any port will do, since an SSH tunnel may end on another one.
    pub(super) fn allows_host(&self, headers: &HeaderMap) -> bool {
        let names = ["127.0.0.1", "localhost", "[::1]"].into_iter();
        let mut names = names.chain(self.proxy.as_ref().and_then(Url::host_str));
        host(headers).is_some_and(|host| names.any(|name| name.eq_ignore_ascii_case(host.host())))
    }

    /// Whether the request comes from the page that this server gave out. A proxy may have changed
    /// the Host header, so its own origin is allowed too.
    pub(super) fn allows_origin(&self, headers: &HeaderMap) -> bool {
        let Some(origin) = headers.get(ORIGIN).and_then(|it| it.to_str().ok()) else {
            return false;
        };
        let own = host(headers).map(|host| format!("http://{host}"));
        let of_proxy = self.proxy.as_ref().map(|url| url.origin().ascii_serialization());
        own.into_iter().chain(of_proxy).any(|allowed| allowed == origin)
    }
}

fn host(headers: &HeaderMap) -> Option<Authority> {
    Authority::try_from(headers.get(HOST)?.as_bytes()).ok()
}
