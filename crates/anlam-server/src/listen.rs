//! Connections: accepting them, timing them out, and ending them in order.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anlam::io::Run;
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;

use crate::limits;

const POLL: Duration = Duration::from_millis(50);
/// How long a refused request may go on arriving.
const LINGER: Duration = Duration::from_secs(1);

pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(limits::CONNECTIONS as u32)
}

/// Answers until `run` is cancelled.
pub async fn answer(listener: TcpListener, router: Router, run: &Run) {
    let (stop, stopping) = watch::channel(());
    let cancelled = async {
        while run.check().is_ok() {
            sleep(POLL).await;
        }
    };
    tokio::select! {
        () = accept(listener, router, stopping) => {}
        () = cancelled => {}
    }
    stop.send_replace(());
    _ = timeout(limits::SHUTDOWN, stop.closed()).await;
}

async fn accept(listener: TcpListener, router: Router, stopping: watch::Receiver<()>) {
    let places = Arc::new(Semaphore::new(limits::CONNECTIONS));
    while let Ok(place) = places.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, as a rule, until another connection ends.
            sleep(POLL).await;
            continue;
        };
        let conversation = converse(stream, router.clone(), stopping.clone());
        tokio::spawn(async move {
            conversation.await;
            drop(place);
        });
    }
}

async fn converse(stream: TcpStream, router: Router, mut stopping: watch::Receiver<()>) {
    _ = stream.set_nodelay(true);
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(limits::TRANSFER));
    let mut stream = pin!(stream);
    {
        let mut settings = http1::Builder::new();
        settings.timer(TokioTimer::new()).header_read_timeout(limits::TRANSFER).max_buf_size(limits::HEAD);
        let service = TowerToHyperService::new(router);
        let mut connection = pin!(settings.serve_connection(TokioIo::new(&mut stream), service));
        tokio::select! {
            _ = connection.as_mut() => {}
            _ = stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                _ = connection.await;
                return;
            }
        }
    }
    // Closing with bytes unread resets the connection, and the client would never see why it was refused.
    _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}
