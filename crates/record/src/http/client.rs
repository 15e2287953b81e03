//! Sends requests to one address of this machine, and to no other.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::time::Duration;

use bstr::ByteSlice;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use ureq::Agent;
use ureq::http::{self, HeaderName, HeaderValue};

use super::body::Body;
use super::message::{Headers, NUMBER_HEADER, ORIGIN, Request, Response, without_origin};
use super::runs::TRANSPORT_HEADERS;

const NOT_IN_A_URL: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'<').add(b'>').add(b'`').add(b'\x7f');
/// A server may take these for its own address, and call it.
const FORWARDING_HEADERS: [&str; 5] = [
    "forwarded",
    "x-forwarded-host",
    "x-forwarded-port",
    "x-forwarded-proto",
    "x-forwarded-server",
];

pub(super) struct Client {
    agent: Agent,
    address: SocketAddr,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum NoResponse {
    #[error("the server refused the connection")]
    Refused,
    #[error("it timed out")]
    TimedOut,
    #[error("{0}")]
    Broken(String),
    /// It was not sent, for this reason.
    #[error("{0}")]
    Withheld(&'static str),
}

impl Client {
    pub fn new(address: SocketAddr) -> Self {
        assert!(address.ip().is_loopback(), "only this machine is ever asked");
        let config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .allow_non_standard_methods(true)
            .max_idle_connections(0)
            .user_agent("")
            .accept("")
            .accept_encoding("");
        Self { agent: config.build().into(), address }
    }

    /// What the server is told that it is called.
    pub fn host(&self) -> String {
        self.address.to_string()
    }

    /// A probe knows the request by its `number`.
    pub fn send(
        &self,
        request: &Request,
        number: Option<usize>,
        timeout: Option<Duration>,
    ) -> Result<Response, NoResponse> {
        let origin = format!("http://{}", self.address);
        let escaped = |text| utf8_percent_encode(text, NOT_IN_A_URL);
        // The slash ends the address, whatever the path is.
        let path = escaped(request.path.strip_prefix('/').unwrap_or(&request.path));
        let mark = if request.query.is_empty() { "" } else { "?" };
        let url = format!("{origin}/{path}{mark}{}", escaped(&request.query));
        let mut message = http::Request::builder().method(request.method.as_str()).uri(url);
        for (name, value) in request.headers.iter() {
            let value = without_origin(value.as_bytes(), request.headers.get("host"));
            if !TRANSPORT_HEADERS.contains(&name)
                && !FORWARDING_HEADERS.contains(&name)
                && let Ok(name) = HeaderName::try_from(name)
                && let Ok(value) = HeaderValue::try_from(value.replace(ORIGIN, &origin))
            {
                message = message.header(name, value);
            }
        }
        // A server may close a connection just as it is used again, and that request would be lost.
        message = message.header("connection", "close");
        if let Some(number) = number {
            message = message.header(NUMBER_HEADER, number);
        }
        match request.body.bytes() {
            [] if !matches!(&*request.method, "POST" | "PUT" | "PATCH") => {
                self.run(message.body(()), timeout)
            }
            bytes => self.run(message.body(bytes), timeout),
        }
        .map_err(|error| match error {
            ureq::Error::Timeout(_) => NoResponse::TimedOut,
            ureq::Error::ConnectionFailed => NoResponse::Refused,
            ureq::Error::Io(error) if error.kind() == ErrorKind::ConnectionRefused => {
                NoResponse::Refused
            }
            other => NoResponse::Broken(other.to_string()),
        })
    }

    fn run(
        &self,
        request: http::Result<http::Request<impl ureq::AsSendBody>>,
        timeout: Option<Duration>,
    ) -> Result<Response, ureq::Error> {
        let request = self.agent.configure_request(request?).timeout_global(timeout).build();
        let (head, body) = self.agent.run(request)?.into_parts();
        let mut headers = Headers::default();
        for (name, value) in &head.headers {
            headers.add(name.as_str(), &value.as_bytes().to_str_lossy());
        }
        let body = headers.decompress(Body::read(body.into_reader())?);
        Ok(Response { status: head.status.as_u16(), headers, body })
    }
}
