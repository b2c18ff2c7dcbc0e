#!/usr/bin/env bash
# Installs Debian's Chromium and LibreOffice where they are absent, for the page's and the sheets' tests.
set -euo pipefail
hash chromium chromedriver soffice 2> /dev/null && exit
grep -qx ID=debian /etc/os-release || exit 0  # Ubuntu has it only as a snap

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
[[ $EUID == 0 ]] || apt=(sudo "${apt[@]}")
"${apt[@]}" update
"${apt[@]}" install --no-install-recommends chromium chromium-driver libreoffice-calc-nogui > /dev/null
