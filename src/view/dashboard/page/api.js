// The token arrives in the address once, and then lives only in this tab.
export function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!given) return;
  sessionStorage.setItem("token", given);
  history.replaceState(null, "", "#sessions");
}

/**
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {object} [args]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answers[Name]>}
 */
export async function ask(name, args = {}, signal) {
  const response = await fetch(`/api/${name}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${sessionStorage.getItem("token")}` },
    body: JSON.stringify(args),
    signal,
  });
  if (!response.ok) throw new Error(await response.text());
  const { result, error } = await response.json();
  if (error) throw new Error(error.message);
  return result;
}
