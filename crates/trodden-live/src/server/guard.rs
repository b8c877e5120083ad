//! Who may ask. Locations are private, so the server answers only this machine, or those with its token.

use std::{
    borrow::Cow,
    collections::HashMap,
    net::{IpAddr, SocketAddr, ToSocketAddrs},
    sync::Arc,
};

use axum::{
    extract::{Query, Request, State},
    http::{HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use percent_encoding::percent_decode_str;
use subtle::ConstantTimeEq;

use super::ServeOptions;
use crate::{Error, Result};

const LEAST_TOKEN_CHARS: usize = 16;

pub(super) struct Guard {
    token: Option<String>,
    hosts: Vec<String>,
    is_on_loopback: bool,
}

impl Guard {
    /// Also returns the address to listen on.
    pub fn new(options: &ServeOptions) -> Result<(Self, SocketAddr)> {
        let given = &options.address;
        let address = match given.trim_start_matches(':').parse() {
            Ok(port) => Some(SocketAddr::from(([127, 0, 0, 1], port))),
            Err(_) => given.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6)),
        };
        let address = address.ok_or_else(|| {
            Error::usage(format!("`{given}` is not an address, such as 8080 or 127.0.0.1:8080"))
        })?;
        let is_on_loopback = address.ip().is_loopback();
        // A name is for a proxy, which brings others to a port on loopback.
        if options.token.is_none() && (!is_on_loopback || !options.hosts.is_empty()) {
            return Err(Error::usage(
                "other machines could see every location; put a token in TRODDEN_TOKEN, or serve on loopback with no --allow-host",
            ));
        }
        if options.token.as_ref().is_some_and(|token| token.len() < LEAST_TOKEN_CHARS) {
            return Err(Error::usage(format!(
                "TRODDEN_TOKEN must have at least {LEAST_TOKEN_CHARS} characters"
            )));
        }
        Ok((Self { token: options.token.clone(), hosts: options.hosts.clone(), is_on_loopback }, address))
    }

    /// A foreign page can point a name of its own at this server, but it cannot be served from an address.
    fn knows_host(&self, request: &Request) -> bool {
        let authority =
            request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        authority.is_some_and(|authority| match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.is_on_loopback,
            Err(_) => self
                .hosts
                .iter()
                .map(String::as_str)
                .chain(["localhost"])
                .any(|name| name.eq_ignore_ascii_case(authority.host())),
        })
    }

    /// A browser cannot set a header for a page or for events, so the query may hold the token too.
    fn has_token(&self, request: &Request) -> bool {
        let Some(token) = &self.token else { return true };
        let bearer = request
            .headers()
            .get(header::AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
        let query = Query::<HashMap<String, String>>::try_from_uri(request.uri()).unwrap_or_default();
        // A form writes a space as a plus, but a token that is pasted into the address means its plus.
        let pairs = request.uri().query().unwrap_or_default().split('&');
        let pasted = pairs.filter_map(|pair| pair.strip_prefix("token="));
        let pasted = pasted.map(|text| percent_decode_str(text).decode_utf8_lossy());
        let mut shown =
            bearer.into_iter().chain(query.get("token").map(String::as_str)).map(Cow::from).chain(pasted);
        shown.any(|shown| shown.as_bytes().ct_eq(token.as_bytes()).into())
    }
}

pub(super) async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = if !guard.knows_host(&request) {
        (StatusCode::FORBIDDEN, "The server is not known by that name; see --allow-host.\n").into_response()
    } else if !guard.has_token(&request) {
        let advice = "Send the token as `Authorization: Bearer TOKEN`, or add ?token=TOKEN.\n";
        (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], advice).into_response()
    } else {
        next.run(request).await
    };
    let private = [
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "strict-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    response.headers_mut().extend(private.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
