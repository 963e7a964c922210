#!/bin/sh
# Makes a private copy of Debian's WordPress in site, under the current folder.
set -eu
cp -RL /usr/share/wordpress site
cp wp-config.php site
mkdir -p site/wp-content/mu-plugins
cp offline.php site/wp-content/mu-plugins
