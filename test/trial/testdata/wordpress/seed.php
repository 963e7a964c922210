<?php
// Fills an empty database. The argument is the clerk's password.
define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = '127.0.0.1';
require __DIR__ . '/site/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('Staff news', 'clerk', 'clerk@example.test', false, '', $argv[1]);
wp_insert_term('Notices', 'category');
