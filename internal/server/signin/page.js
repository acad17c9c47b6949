const token = document.getElementById("token");
const problem = document.getElementById("problem");

// A token that was refused leaves the address too. The fragment stays, to be opened after signing in.
const address = new URL(location.href);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
  problem.textContent = "The token in that address is not valid.";
}

document.forms[0].addEventListener("submit", async (event) => {
  event.preventDefault();
  problem.textContent = "";
  try {
    const response = await fetch("/api/v1/session", { method: "POST", body: JSON.stringify({ token: token.value }) });
    if (response.ok && (await fetch("/api/v1/session")).ok) return location.reload();
    if (response.ok) problem.textContent = "The token is right, but this browser did not keep the cookie.";
    else problem.textContent = response.status === 401 ? "That token is not valid." : (await response.json()).error;
  } catch {
    problem.textContent = "The server does not answer.";
  }
  token.select();
});
