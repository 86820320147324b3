import react from "@vitejs/plugin-react";

async function orders(request, response) {
  const { quantity } = JSON.parse(Buffer.concat(await request.toArray()));
  const isValid = Number.isInteger(quantity);
  response.writeHead(isValid ? 201 : 422, { "content-type": "application/json" });
  response.end(JSON.stringify(isValid ? { id: 1 } : { quantity: "must be an integer" }));
}

const api = { name: "api", configureServer: (server) => void server.middlewares.use("/api/orders", orders) };

export default { plugins: [react(), api], cacheDir: ".cache", server: { host: "127.0.0.1", watch: { usePolling: true } } };
