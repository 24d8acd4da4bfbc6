// The parts of a notebook cell that are the same for everyone.
import { PLACEHOLDER_NAME, PLACEHOLDER_TEXT } from '../../model/bucket/bucket.js';
import { KAGGLE_SIGN_IN } from '../../model/sign-in.js';

/** JSON's string escapes are Python's too. */
export function literal(text: string | undefined): string {
  return text === undefined ? 'None' : JSON.stringify(text);
}

// Needs PROJECT set. Kaggle is told by its environment, since google.colab may import there too.
export const SIGN_IN = `import os, tempfile, uuid
from urllib.parse import quote
import google.auth, google.auth.transport.requests, requests

if "KAGGLE_KERNEL_RUN_TYPE" in os.environ:
${KAGGLE_SIGN_IN.replace(/^/gm, '    ')}
else:
    try:
        from google.colab import auth
    except ImportError:
        pass  # Not Colab: use this machine's own credentials.
    else:
        auth.authenticate_user()
# Orbax needs a project to delete or resume, and a person's credentials name none.
os.environ["GOOGLE_CLOUD_PROJECT"] = os.environ.get("GOOGLE_CLOUD_PROJECT") or PROJECT
credentials, _ = google.auth.default()

def google_call(method, url, kind="application/x-www-form-urlencoded", **options):
    if not credentials.valid:
        credentials.refresh(google.auth.transport.requests.Request())
    headers = {"Authorization": "Bearer " + credentials.token, "Content-Type": kind}
    return requests.request(method, url, headers=headers, timeout=60, **options)

token_info = google_call("POST", "https://oauth2.googleapis.com/tokeninfo")
SIGNED_IN = token_info.json().get("email", "").lower() if token_info.ok else ""
WHO = "You are signed in as " + (SIGNED_IN or "an account whose address Google did not give") + "."
print(WHO)`;

// Plain JSON API calls, which need neither TensorFlow nor a project to bill.
export const CHECKS = `API = "https://storage.googleapis.com/storage/v1/b/"
UPLOAD = "https://storage.googleapis.com/upload/storage/v1/b/"

def require_ok(reply, action):
    if not reply.ok:
        raise RuntimeError(f"Can't {action}. {WHO} Google answered {reply.status_code}: {reply.text}")
    return reply

def check_reading(url):
    bucket, path = url[len("gs://"):].split("/", 1)
    listing = google_call("GET", API + bucket + "/o", params={"prefix": path, "maxResults": 1})
    for item in require_ok(listing, "list " + url).json().get("items", []):
        require_ok(google_call("GET", API + bucket + "/o/" + quote(item["name"], safe="")), "read " + url)
    return "you can read"

def check_writing(url):
    check_reading(url)
    bucket, path = url[len("gs://"):].split("/", 1)
    require_ok(google_call("GET", API + bucket), "look up gs://" + bucket + ", which checkpoints need")
    def on_object(method, name, **params):
        return google_call(method, API + bucket + "/o/" + quote(path + name, safe=""), params=params)
    def create(name, text):
        params = {"uploadType": "media", "name": path + name, "ifGenerationMatch": 0}
        return google_call("POST", UPLOAD + bucket + "/o", "text/plain", params=params, data=text.encode())
    probe = ".check-" + uuid.uuid4().hex
    written = create(probe, probe)
    if written.status_code == 403:
        return "read-only for you. " + (f"Writing is allowed until the end of {ENDS}." if ENDS else written.text)
    require_ok(written, "write to " + url)
    try:
        if require_ok(on_object("GET", probe, alt="media"), "read " + url).text != probe:
            raise RuntimeError(url + probe + " did not read back as it was written.")
    finally:
        require_ok(on_object("DELETE", probe), "delete " + url + probe)
    # TensorFlow can't make folders under a path that holds nothing.
    if path and on_object("GET", ${literal(PLACEHOLDER_NAME)}).status_code == 404:
        restored = create(${literal(PLACEHOLDER_NAME)}, ${literal(PLACEHOLDER_TEXT)})
        if restored.status_code != 412:  # A teammate got there first.
            require_ok(restored, "restore the placeholder in " + url)
    return "you can write and read"`;

/** `teamSlug` of course-homes.ts. A test holds the two together. */
export const TEAM_SLUG = `import re, unicodedata

def team_slug(name):
    kept, after_latin = "", False
    for c in unicodedata.normalize("NFKD", name):
        is_mark = unicodedata.category(c)[0] == "M"
        if not is_mark:
            after_latin = unicodedata.name(c, "").startswith("LATIN")
        if not (is_mark and after_latin or "\\ufe00" <= c <= "\\ufe0f"):
            kept += c
    letters = unicodedata.normalize("NFC", kept).lower()
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else "-" for c in letters)
    return re.sub("-+", "-", words).lstrip("-")[:60].rstrip("-")`;
