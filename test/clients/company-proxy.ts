// Lets a client keep its default addresses on a machine with no network. It is a company proxy with a certificate of its
// own, which answers every request itself.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { decompress } from 'fzstd';

const HOSTS = ['api.anthropic.com', 'api.openai.com', 'chatgpt.com', '*.chatgpt.com', 'gateway.example'];

function makeCertificates(folder) {
  const make = (name, ...more) => {
    const files = ['-keyout', `${name}.key`, '-out', `${name}.pem`, '-subj', `/CN=${name}`];
    execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...files, ...more], {
      cwd: folder,
      stdio: 'ignore',
    });
  };
  make('authority');
  const extensions = ['basicConstraints=CA:FALSE', `subjectAltName=${HOSTS.map((host) => `DNS:${host}`)}`];
  make('server', '-CA', 'authority.pem', '-CAkey', 'authority.key', ...extensions.flatMap((each) => ['-addext', each]));
  return { key: readFileSync(join(folder, 'server.key')), cert: readFileSync(join(folder, 'server.pem')) };
}

/** `answer` gets the response, and the request's `method`, `url`, `headers` and `text`. `env` points a client here. */
export async function startCompanyProxy(answer) {
  const folder = mkdtempSync(join(tmpdir(), 'contextfold-certificates-'));
  const secure = createSecureServer(makeCertificates(folder), async (request, response) => {
    const { method, url, headers } = request;
    // After this status, Codex does not try a WebSocket again.
    if (headers.upgrade) return response.writeHead(426).end();
    const bytes = await buffer(request).catch(() => undefined);
    if (!bytes) return;
    const text = new TextDecoder().decode(headers['content-encoding'] === 'zstd' ? decompress(bytes) : bytes);
    answer(response, { method, url, headers, text });
  });
  secure.keepAliveTimeout = 0;
  const proxy = createServer().on('connect', (_, socket) => {
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    secure.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const authority = join(folder, 'authority.pem');
  return {
    env: {
      HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`,
      NODE_EXTRA_CA_CERTS: authority,
      SSL_CERT_FILE: authority,
    },
    close() {
      proxy.close();
      rmSync(folder, { recursive: true });
    },
  };
}
