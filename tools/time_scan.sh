#!/usr/bin/env bash
# Times `pagewarden scan --all` over 2,000 pages of 100 records from nginx, beside a bare download.
set -euo pipefail
binary=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../build/pagewarden")
scratch=$(mktemp -d)
trap 'kill "$nginx"; wait; rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
cd "$scratch"

port=$(/usr/bin/python3 - <<'END'
import json, socket
for page in range(1, 2001):
    records = [
        {"id": n, "name": f"project-{n}", "state": "active", "stars": n % 977, "private": False,
         "owner": {"id": n % 50, "login": f"user-{n % 50}"}, "tags": ["api", "paging"],
         "created_at": "2024-01-31T09:30:00Z", "description": "words " * 18}
        for n in range(page * 100 - 99, page * 100 + 1)
    ]
    with open(f"{page}.json", "w") as file:
        json.dump({"data": records, "next": page + 1 if page < 2000 else None}, file, separators=",:")
with socket.socket() as probe:
    probe.bind(("127.0.0.1", 0))
    print(probe.getsockname()[1])
END
)
cp 1.json .json
cat >nginx.conf <<END
daemon off; pid nginx.pid; events {}
http {
  access_log off; keepalive_requests 100000; sendfile on;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server { listen 127.0.0.1:$port; root $scratch; location / { try_files /\$arg_cursor.json =404; } }
}
END
cat >pagewarden.yaml <<END
sources:
  items: {url: "http://127.0.0.1:$port/", records: /data, pagination: {style: cursor, next: /next, to: cursor}}
END
/usr/sbin/nginx -p "$scratch" -c nginx.conf -e stderr &
nginx=$!
curl -s --noproxy '*' --retry 5 --retry-connrefused -o /dev/null -w 'A page is %{size_download} bytes.\n' "127.0.0.1:$port"
echo "The scan prints $("$binary" scan items --config pagewarden.yaml --all 2>/dev/null | wc -l) records."
hyperfine -N --warmup 1 --runs 5 \
  -n curl "curl -s --noproxy * http://127.0.0.1:$port/?cursor=[1-2000]" \
  -n pagewarden "$binary scan items --config pagewarden.yaml --all"
