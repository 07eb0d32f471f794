// Calls the service. Addresses are relative, so the page works under a proxy's prefix.

const deadline = 30_000;
const notFarrier = "something other than Farrier answered, such as a proxy's sign-in page; sign in from another tab, then press Preview";

// call gives the answer's text. It throws an Error that says what to do, unless the caller has aborted it.
export async function call(address, accept, { signal, ...options } = {}) {
  const signals = [AbortSignal.timeout(deadline), signal].filter(Boolean);
  let response, text;
  try {
    response = await fetch(address, { ...options, headers: { Accept: accept }, redirect: "manual", signal: AbortSignal.any(signals) });
    text = await response.text();
  } catch (error) {
    const late = error.name === "TimeoutError" ? ` within ${deadline / 1000} seconds` : "";
    throw new Error(`the service did not answer${late}; check that it is running, then press Preview`);
  }
  const mediaType = response.headers.get("Content-Type");
  if (mediaType === "application/problem+json") throw new Error(JSON.parse(text).detail);
  if (response.status >= 500) throw new Error(`the service answered ${response.status}; press Preview to try again`);
  if (!response.ok || mediaType !== accept) throw new Error(notFarrier);
  return text;
}

// callJSON wants an object with that field.
export async function callJSON(address, field, options) {
  const answer = JSON.parse(await call(address, "application/json", options));
  if (answer?.[field] === undefined) throw new Error(notFarrier);
  return answer;
}
