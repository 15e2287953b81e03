//! Who may talk to the server: only the page that was opened by the printed address.

use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderName, Method, Uri};

const TOKEN: HeaderName = HeaderName::from_static("x-runsayer-token");

pub struct Guard {
    pub token: String,
}

impl Guard {
    pub fn new() -> Result<Self, getrandom::Error> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret)?;
        Ok(Self { token: format!("{:032x}", u128::from_le_bytes(secret)) })
    }

    /// The error says why not.
    pub fn admit(
        &self,
        method: &Method,
        uri: &Uri,
        headers: &HeaderMap,
    ) -> Result<(), &'static str> {
        let header = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = header(HOST).unwrap_or_default();
        // Any port will do, since a tunnel may have its own. A site that turns its name into ours keeps that name.
        let name =
            host.rsplit_once(':').filter(|it| it.1.parse::<u16>().is_ok()).map_or(host, |it| it.0);
        if !["127.0.0.1", "localhost"].contains(&name) {
            return Err("this page is only for 127.0.0.1 or localhost");
        }
        // A browser names the origin of every request that could change something.
        if header(ORIGIN).map_or(method != Method::GET, |origin| origin != format!("http://{host}"))
        {
            return Err("the request does not come from runsayer's own page");
        }
        let in_address = uri
            .query()
            .into_iter()
            .flat_map(|it| it.split('&'))
            .find_map(|it| it.strip_prefix("token="));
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
