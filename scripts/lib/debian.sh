# shellcheck shell=bash
# The .deb: what `cmake --install` lays out, with the changes that Debian's customs ask for.

# shellcheck source=scripts/lib/layout.sh
source "$ROOT/scripts/lib/layout.sh"

# The packages whose libraries the files under FOLDER/usr need. dpkg-shlibdeps works only in a source package's folder.
needed_packages() (
  cd "$1/.." || exit
  mkdir -p debian
  touch debian/control
  mapfile -t files < <(find "$1/usr/bin" "$1/usr/lib" -type f \( -perm -100 -o -name '*.so*' \))
  dpkg-shlibdeps -O --warnings=0 "${files[@]}" | sed -n 's/^shlibs:Depends=//p'
)

# lay_out_for_debian BUILD_FOLDER FOLDER
lay_out_for_debian() {
  local share=$2/usr/share
  lay_out "$1" "$2/usr"
  [[ -e $share/man/man1/gauger.1 ]] || die "$1 has no man pages; install python3, and run scripts/build"
  gzip -9n "$share"/man/man1/*
  mkdir "$2/etc"
  mv "$share/gauger/settings" "$2/etc/gauger"
  mv "$share/zsh/site-functions" "$share/zsh/vendor-completions"
  rm "$share/doc/gauger/LICENSE"
  install -m 644 "$ROOT/deploy/debian/copyright" "$share/doc/gauger"
}

# make_deb BUILD_FOLDER VERSION SCRATCH_FOLDER OUTPUT_FOLDER
make_deb() {
  local version=$2 tree=$3/tree control libraries
  lay_out_for_debian "$1" "$tree"
  mkdir "$tree/DEBIAN"
  install -m 755 "$ROOT"/deploy/debian/{postinst,prerm,postrm} "$tree/DEBIAN"
  install -m 644 "$ROOT"/deploy/debian/{conffiles,triggers} "$tree/DEBIAN"
  echo "libgauger 1 gauger (>= $version)" >"$tree/DEBIAN/shlibs"
  (cd "$tree" && find usr -type f -print0 | sort -z | xargs -0 md5sum) >"$tree/DEBIAN/md5sums"

  libraries=$(needed_packages "$tree")
  control=$(<"$ROOT/deploy/debian/control")
  control=${control/@VERSION@/"$version"}
  control=${control/@ARCHITECTURE@/"$(dpkg --print-architecture)"}
  control=${control/@MAINTAINER@/"${DEBFULLNAME:-The builder of this package} <${DEBEMAIL:-root@localhost}>"}
  control=${control/@KIB@/"$(du -sk --apparent-size "$tree" | cut -f 1)"}
  echo "${control/@LIBRARIES@/"$libraries"}" >"$tree/DEBIAN/control"
  dpkg-deb --root-owner-group -Zzstd -z9 --build "$tree" "$4" >/dev/null
}
