//! A preview on loopback. Pages are rendered from memory when they are asked for, so a change shows
//! without a whole build, and no file on disk can be reached.

mod respond;
mod state;
mod watch;

use crate::project::load::Project;
use anyhow::{Result, anyhow};
use socket2::SockRef;
use state::Shared;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::thread;
use tiny_http::Server;

pub struct Preview {
    server: Server,
    address: SocketAddr,
}

impl Preview {
    pub fn bind(port: u16) -> Result<Self> {
        let cannot = |error| anyhow!("cannot listen on port {port}: {error}; choose another with --port");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(cannot)?;
        // Connections inherit this. Without it, each body waits 40 ms behind its headers.
        SockRef::from(&listener).set_tcp_nodelay(true)?;
        let address = listener.local_addr()?;
        let server = Server::from_listener(listener, None).map_err(|error| anyhow!(error))?;
        Ok(Self { server, address })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until the process ends. `tell` gets the outcome of each change.
    pub fn run(&self, project: &Project, tell: impl Fn(&str) + Send) {
        let shared = &Shared::default();
        thread::scope(|scope| {
            scope.spawn(move || watch::watch(project, shared, tell));
            for request in self.server.incoming_requests() {
                scope.spawn(move || respond::respond(request, shared));
            }
        });
    }
}
