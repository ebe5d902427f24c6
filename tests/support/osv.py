"""OSV records, SBOMs that name their packages, and OSV's API and downloads as its documentation describes them."""

import hashlib
import io
import json
import zipfile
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
    """For the `server` fixture. `hits` gives the ids for each versioned purl, or `ecosystem/name@version`."""
    by_id = {it["id"]: it for it in records}

    def ids_for(query):
        package = query["package"]
        if "purl" in package:
            return hits.get(package["purl"], [])
        if "version" in query:
            return hits.get(f"{package['ecosystem']}/{package['name']}@{query['version']}", [])
        return [it["id"] for it in records if any(one["package"] == package for one in it["affected"])]

    def result(query):
        ids, start = ids_for(query), int(query.get("page_token", 0))
        found = [{"id": it, "modified": "2026-01-01T00:00:00Z"} for it in ids[start : start + page]]
        return ({"vulns": found} if found else {}) | (
            {"next_page_token": str(start + page)} if ids[start + page :] else {}
        )

    def is_invalid(query):
        purl = query["package"].get("purl", "")
        return purl in refuses or ("@" in purl and "version" in query)

    def answer(request):
        if (request.method, request.path) == ("POST", "/v1/querybatch"):
            queries = request.json()["queries"]
            if len(queries) > 1000 or any(map(is_invalid, queries)):
                return Answer({"code": 3, "message": "Invalid query."}, 400)
            return Answer({"results": [result(it) for it in queries]})
        found = by_id.get(unquote(request.path.removeprefix("/v1/vulns/")))
        return Answer(found) if found else Answer({"code": 5, "message": "Bug not found."}, 404)

    return answer


def osv_downloads(*records):
    """For the `server` fixture: a bucket with `<ecosystem>/all.zip`, where `Debian` has all of Debian's releases."""
    zips = {}
    for name in {one["package"]["ecosystem"].partition(":")[0] for it in records for one in it["affected"]}:
        with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
            for it in records:
                if any(one["package"]["ecosystem"].partition(":")[0] == name for one in it["affected"]):
                    archive.writestr(zipfile.ZipInfo(f"{it['id']}.json"), json.dumps(it), zipfile.ZIP_DEFLATED)
        zips[f"/{name}/all.zip"] = data.getvalue()

    def answer(request):
        if request.method != "GET" or not (data := zips.get(unquote(request.path))):
            return Answer(b"<Error><Code>NoSuchKey</Code></Error>", 404, {"Content-Type": "application/xml"})
        etag = f'"{hashlib.sha256(data).hexdigest()[:32]}"'
        if request.headers.get("If-None-Match") == etag:
            return Answer(b"", 304, {"ETag": etag})
        return Answer(data, 200, {"ETag": etag, "Content-Type": "application/zip"})

    return answer
