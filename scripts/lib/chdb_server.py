"""chdb_server.py PORT: the little of ClickHouse's HTTP interface that the store uses, in front of chdb's engine."""

import re
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from chdb.session import Session

session = Session("data")
one_at_a_time = threading.Lock()


def run(parameters: dict[str, str], body: bytes) -> bytes:
    insert = parameters.pop("query", None)
    for name in ("wait_end_of_query", "query_id"):
        parameters.pop(name, None)
    session.query(f"USE `{parameters.pop('database', 'default')}`")
    try:
        for name, value in parameters.items():
            session.query(f"SET {name} = '{value}'")
        if not insert:
            sql, form = re.fullmatch(r"(.*?)(?: FORMAT (\w+))?", body.decode(), re.S).groups()
            return session.query(sql, form or "TabSeparated").bytes()
        with tempfile.NamedTemporaryFile(dir=".") as rows:
            rows.write(body)
            rows.flush()
            return session.query(insert.replace(" FORMAT ", f" FROM INFILE '{rows.name}' FORMAT ")).bytes()
    finally:
        for name in parameters:
            session.query(f"SET {name} = DEFAULT")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            with one_at_a_time:
                status, answer = 200, run(dict(parse_qsl(urlsplit(self.path).query)), body)
        except RuntimeError as error:
            status, answer = 500, str(error).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_: object) -> None:
        pass


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
