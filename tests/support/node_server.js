// `/HOW/NAME` sends the file NAME of the folder given as the argument. Prints its port.
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const zlib = require("node:zlib");

const later = (work) => setTimeout(work, 30);
const half = (body) => body.subarray(0, body.length >> 1);
const hint = (response) => response.writeEarlyHints({ link: "</a.css>; rel=preload; as=style" });

const ways = {
  plain: (response, body) => response.end(body),
  hints(response, body) {
    hint(response);
    later(() => (hint(response), later(() => response.end(body))));
  },
  processing(response, body) {
    response.writeProcessing();
    later(() => response.end(body));
  },
  continue(response, body) {
    response.writeContinue();
    response.end(body);
  },
  trailers(response, body) {
    response.setHeader("Trailer", "Server-Timing");
    response.write(body);
    response.addTrailers({ "Server-Timing": "total;dur=3" });
    later(() => response.end());
  },
  gzip(response, body) {
    response.setHeader("Content-Encoding", "gzip");
    const packer = zlib.createGzip();
    packer.pipe(response);
    packer.write(half(body));
    packer.flush(() => later(() => packer.end(body.subarray(body.length >> 1))));
  },
  cookies(response, body) {
    response.setHeader("Set-Cookie", Array.from({ length: 120 }, (_, number) => `c${number}=1`));
    response.end(body);
  },
  crash: (response, body) => response.write(half(body), () => later(() => response.destroy())),
  reset: (response, body) => response.write(half(body), () => later(() => response.socket.resetAndDestroy())),
  miscounted(response, body) {
    response.setHeader("Content-Length", body.length - 200); // As when characters are counted for bytes.
    response.end(body);
  },
  range(response, body) {
    response.writeHead(206, { "Content-Range": `bytes 0-${half(body).length - 1}/${body.length}` });
    response.end(half(body));
  },
};

const server = http.createServer((request, response) => {
  const [, how, name] = request.url.split("/");
  if (!Object.hasOwn(ways, how)) return response.writeHead(404).end();
  response.setHeader("Content-Type", "text/html; charset=utf-8");
  ways[how](response, fs.readFileSync(path.join(process.argv[2], name)));
});
server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
