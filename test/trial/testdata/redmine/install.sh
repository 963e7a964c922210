#!/bin/sh
# Makes a private copy of Debian's Redmine in the current folder, with a seeded database in seeded.db.
set -eu
for part in Gemfile Rakefile app bin config.ru db lib public; do
	cp -RL "/usr/share/redmine/$part" .
done
cp -R /usr/share/redmine/config .
rm config/database.yml
echo 'production: {adapter: sqlite3, database: "<%= ENV["TRIAL_DB"] %>", timeout: 10000}' >config/database.yml
echo 'production: {email_delivery: {delivery_method: test}}' >config/configuration.yml
mkdir -p instances/default/log instances/default/tmp
ln -s ../../config instances/default/config
sed -i "s|^Dir\['/usr/share/redmine/.*database.yml'\]|Dir['config/database.yml']|" Gemfile
echo "gem 'webrick'" >Gemfile.local

export RAILS_ENV=production SECRET_KEY_BASE=trial TRIAL_DB="$PWD/seeded.db"
bundle install --local --quiet
ruby bin/rake db:migrate >/dev/null
ruby bin/rails runner seed.rb
