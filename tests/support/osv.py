"""OSV records, SBOMs that name their packages, and OSV's API as its documentation describes it."""

import json
from urllib.parse import unquote

from tests.support.servers import Answer

CRITICAL = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"  # 9.8
HIGH = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H"  # 7.5


def record(id, name, fixed="2.0", vector=None, ecosystem="PyPI", **more):
    events = [{"introduced": "0"}, *([{"fixed": fixed}] if fixed else [])]
    affected = {"package": {"ecosystem": ecosystem, "name": name}, "ranges": [{"type": "ECOSYSTEM", "events": events}]}
    severity = {"severity": [{"type": "CVSS_V3", "score": vector}]} if vector else {}
    return {"id": id, "modified": "2026-01-01T00:00:00Z", "affected": [affected]} | severity | more


def write_records(folder, *records):
    folder.mkdir(parents=True, exist_ok=True)
    for it in records:
        (folder / f"{it['id']}.json").write_text(json.dumps(it))
    return folder


def component(name, version="1.0", **more):
    purl = f"pkg:pypi/{name}@{version}"
    known = {"supplier": {"name": "Acme"}, "licenses": [{"license": {"id": "MIT"}}]}
    return {"type": "library", "bom-ref": name, "name": name, "version": version, "purl": purl} | known | more


def cyclonedx(*components, **more):
    metadata = {"timestamp": "2026-01-01T00:00:00Z", "authors": [{"name": "Acme"}]}
    head = {"bomFormat": "CycloneDX", "specVersion": "1.6", "metadata": metadata}
    return json.dumps(head | {"components": components, "dependencies": [{"ref": "app"}]} | more, indent=1)


def osv_api(hits, records, *, page=1000, refuses=()):
    """For the `server` fixture. `hits` gives the ids for each versioned purl."""
    by_id = {it["id"]: it for it in records}

    def result(query):
        ids, start = hits.get(query["package"].get("purl"), []), int(query.get("page_token", 0))
        found = [{"id": it, "modified": "2026-01-01T00:00:00Z"} for it in ids[start : start + page]]
        return ({"vulns": found} if found else {}) | (
            {"next_page_token": str(start + page)} if ids[start + page :] else {}
        )

    def is_invalid(query):
        purl = query["package"].get("purl", "")
        return purl in refuses or ("@" in purl) == ("version" in query)

    def answer(request):
        if (request.method, request.path) == ("POST", "/v1/querybatch"):
            queries = request.json()["queries"]
            if len(queries) > 1000 or any(map(is_invalid, queries)):
                return Answer({"code": 3, "message": "Invalid query."}, 400)
            return Answer({"results": [result(it) for it in queries]})
        found = by_id.get(unquote(request.path.removeprefix("/v1/vulns/")))
        return Answer(found) if found else Answer({"code": 5, "message": "Bug not found."}, 404)

    return answer
