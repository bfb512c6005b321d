"""A web server on loopback whose pages a test defines."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class Site:
    """`pages` maps a path to its body, or to a function of the request that sends the reply."""

    def __init__(self):
        self.pages = {}
        self.requests = []
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Request)
        self.server.site = self
        self.server.handle_error = lambda *_: None
        self.host = f"127.0.0.1:{self.server.server_port}"
        self.url = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def visits(self, path):
        return [request for request in self.requests if request.route == path]


class Request(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        self.route, self.query = parts.path, dict(parse_qsl(parts.query))
        self.server.site.requests.append(self)
        page = self.server.site.pages.get(self.route)
        if callable(page):
            page(self)
        else:
            self.reply(page or "", 404 if page is None else 200)

    def reply(self, content="", status=200, headers=None):
        content = content.encode() if isinstance(content, str) else content
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def article(title, *paragraphs, published="2026-03-04"):
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"""<!doctype html><html><head><title>{title}</title>
        <meta property="article:published_time" content="{published}T09:00:00Z"></head>
        <body><nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>
        <article>{text}</article><footer>Subscribe to our newsletter</footer></body></html>"""


def rss(*items):
    entries = "".join(f"<item>{item}</item>" for item in items)
    return f"""<?xml version="1.0"?><rss version="2.0"
        xmlns:content="http://purl.org/rss/1.0/modules/content/">
        <channel><title>Harbour news</title>{entries}</channel></rss>"""
