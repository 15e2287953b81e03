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
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use runsayer_report::page;
use tokio::sync::oneshot;

use super::guard::Guard;

const LARGEST_REQUEST: usize = 4096;
const TEXT: &str = "text/plain; charset=utf-8";
/// For the last reply to leave.
const TIME_TO_CLOSE: Duration = Duration::from_secs(1);

pub struct Server {
    pub address: String,
    calls: Receiver<Call>,
    close: oneshot::Sender<()>,
    closed: Receiver<()>,
}

pub struct Call {
    /// JSON. None asks for the page itself.
    pub body: Option<Vec<u8>>,
    reply: oneshot::Sender<Result<String, String>>,
}

impl Call {
    pub fn answer(self, reply: Result<String, String>) {
        // The page may have been closed.
        let _ = self.reply.send(reply);
    }
}

impl Server {
    /// With port 0, any free one.
    pub fn bind(port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|cause| {
            anyhow!("cannot listen on port {port}: {cause}; give another --port, or none")
        })?;
        listener.set_nonblocking(true)?;
        let guard =
            Arc::new(Guard::new().map_err(|cause| anyhow!("cannot make a token: {cause}"))?);
        let address = format!("http://{}/?token={}", listener.local_addr()?, guard.token);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;

        let ((sender, calls), (close, closing), (done, closed)) =
            (channel(), oneshot::channel(), channel());
        let router = Router::new()
            .fallback(move |request| respond(request, Arc::clone(&guard), sender.clone()));
        thread::spawn(move || {
            let serving =
                axum::serve(listener, router).with_graceful_shutdown(async { _ = closing.await });
            let _ = runtime.block_on(serving.into_future());
            let _ = done.send(());
        });
        Ok(Self { address, calls, close, closed })
    }

    /// None if none comes within that time.
    pub fn next_call(&self, patience: Duration) -> Result<Option<Call>> {
        match self.calls.recv_timeout(patience) {
            Err(RecvTimeoutError::Disconnected) => {
                Err(anyhow!("the server has stopped; every label is saved, so start it again"))
            }
            call => Ok(call.ok()),
        }
    }

    pub fn close(self) {
        drop((self.close, self.calls));
        let _ = self.closed.recv_timeout(TIME_TO_CLOSE);
    }
}

async fn respond(request: Request, guard: Arc<Guard>, host: Sender<Call>) -> Response {
    let (status, kind, body) = match exchange(request, &guard, &host).await {
        Ok((kind, body)) => (StatusCode::OK, kind, body),
        Err((status, problem)) => (status, TEXT, problem),
    };
    let policy = page::policy(true) + "; frame-ancestors 'none'";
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
    guard: &Guard,
    host: &Sender<Call>,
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
    let _ = host.send(Call { body, reply });
    let reply = replied
        .await
        .map_err(|_| (StatusCode::SERVICE_UNAVAILABLE, "the sitting is over".to_owned()))?;
    reply.map(|body| (kind, body)).map_err(|problem| (StatusCode::BAD_REQUEST, problem))
}
