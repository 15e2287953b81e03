//! HTTP on the loopback interface. Requests are handed to the thread that has the store.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};
use axum::Router;
use axum::body::to_bytes;
use axum::extract::Request;
use axum::http::header::{self, HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderName, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use runsayer_report::page::html;
use tokio::sync::oneshot;

const TOKEN: HeaderName = HeaderName::from_static("x-runsayer-token");
const LARGEST_REQUEST: usize = 4096;
const TEXT: &str = "text/plain; charset=utf-8";
/// For the last reply to leave.
const TIME_TO_CLOSE: Duration = Duration::from_secs(1);

/// Serves the page on a thread of its own.
pub struct PageServer {
    pub address: String,
    requests: Receiver<PageRequest>,
    close: oneshot::Sender<()>,
    closed: Receiver<()>,
}

/// A request that was admitted, and waits for its answer.
pub struct PageRequest {
    /// JSON. None asks for the page itself.
    pub body: Option<Vec<u8>>,
    reply: oneshot::Sender<Result<String, String>>,
}

impl PageRequest {
    pub fn answer(self, reply: Result<String, String>) {
        // The page may have been closed.
        let _ = self.reply.send(reply);
    }
}

impl PageServer {
    /// With port 0, any free one.
    pub fn bind(port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|cause| {
            anyhow!("cannot listen on port {port}: {cause}; give another --port, or none")
        })?;
        listener.set_nonblocking(true)?;
        let guard =
            Arc::new(AccessGuard::new().map_err(|cause| anyhow!("cannot make a token: {cause}"))?);
        let socket = listener.local_addr()?;
        let address = format!("http://{socket}/?token={}", guard.token);
        tracing::debug!(port = socket.port(), "listening on the loopback interface");
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;

        let ((sender, requests), (close, closing), (done, closed)) =
            (channel(), oneshot::channel(), channel());
        let router = Router::new()
            .fallback(move |request| respond(request, Arc::clone(&guard), sender.clone()));
        thread::spawn(move || {
            let serving =
                axum::serve(listener, router).with_graceful_shutdown(async { _ = closing.await });
            let _ = runtime.block_on(serving.into_future());
            let _ = done.send(());
        });
        Ok(Self { address, requests, close, closed })
    }

    /// None if none comes within that time.
    pub fn next_request(&self, timeout: Duration) -> Result<Option<PageRequest>> {
        match self.requests.recv_timeout(timeout) {
            Err(RecvTimeoutError::Disconnected) => {
                Err(anyhow!("the server has stopped; every label is saved, so start it again"))
            }
            request => Ok(request.ok()),
        }
    }

    pub fn close(self) {
        drop((self.close, self.requests));
        let _ = self.closed.recv_timeout(TIME_TO_CLOSE);
    }
}

async fn respond(
    request: Request,
    guard: Arc<AccessGuard>,
    session: Sender<PageRequest>,
) -> Response {
    let (status, kind, body) = match exchange(request, &guard, &session).await {
        Ok((kind, body)) => (StatusCode::OK, kind, body),
        Err((status, problem)) => (status, TEXT, problem),
    };
    tracing::trace!(status = status.as_u16(), bytes = body.len(), "answered a request");
    let policy = html::policy(true) + "; frame-ancestors 'none'";
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, &policy),
        (header::CACHE_CONTROL, "no-store"),
        // The address holds the token. With no referrer at all, a browser would not name the origin either.
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (status, headers, body).into_response()
}

/// Gives the type of the reply, and the reply.
async fn exchange(
    request: Request,
    guard: &AccessGuard,
    session: &Sender<PageRequest>,
) -> Result<(&'static str, String), (StatusCode, String)> {
    let (head, body) = request.into_parts();
    guard
        .admit(&head.method, &head.uri, &head.headers)
        .map_err(|why| (StatusCode::FORBIDDEN, why.to_owned()))?;
    let (kind, body) = match (head.method, head.uri.path()) {
        (Method::GET, "/") => ("text/html; charset=utf-8", None),
        (Method::POST, "/api") => {
            let body = to_bytes(body, LARGEST_REQUEST).await.map_err(|_| {
                (StatusCode::PAYLOAD_TOO_LARGE, "the request is too large".to_owned())
            })?;
            ("application/json", Some(body.to_vec()))
        }
        _ => return Err((StatusCode::NOT_FOUND, "there is only one page, at /".to_owned())),
    };
    let (reply, replied) = oneshot::channel();
    let _ = session.send(PageRequest { body, reply });
    let reply = replied
        .await
        .map_err(|_| (StatusCode::SERVICE_UNAVAILABLE, "the sitting is over".to_owned()))?;
    reply.map(|body| (kind, body)).map_err(|problem| (StatusCode::BAD_REQUEST, problem))
}

/// Admits only the page that was opened by the printed address.
struct AccessGuard {
    token: String,
}

impl AccessGuard {
    fn new() -> Result<Self, getrandom::Error> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret)?;
        Ok(Self { token: format!("{:032x}", u128::from_le_bytes(secret)) })
    }

    /// The error says why not.
    fn admit(&self, method: &Method, uri: &Uri, headers: &HeaderMap) -> Result<(), &'static str> {
        let header = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = header(HOST).unwrap_or_default();
        // Any port will do, since a tunnel may have its own. A site that turns its name into ours keeps that name.
        let name = host
            .rsplit_once(':')
            .filter(|(_, port)| port.parse::<u16>().is_ok())
            .map_or(host, |(name, _)| name);
        if !["127.0.0.1", "localhost"].contains(&name) {
            return Err("this page is only for 127.0.0.1 or localhost");
        }
        // A browser names the origin of every request that could change something.
        if header(ORIGIN).map_or(method != Method::GET, |origin| origin != format!("http://{host}"))
        {
            return Err("the request does not come from runsayer's own page");
        }
        let in_address =
            uri.query().unwrap_or_default().split('&').find_map(|pair| pair.strip_prefix("token="));
        let given = header(TOKEN).or(in_address).unwrap_or_default();
        // How long this takes must not tell how much of a guess was right.
        let differences = given.bytes().zip(self.token.bytes()).fold(0, |all, (a, b)| all | a ^ b);
        match given.len() == self.token.len() && differences == 0 {
            true => Ok(()),
            false => Err(
                "the token is missing or wrong; open the whole address that `runsayer review --web` printed",
            ),
        }
    }
}
