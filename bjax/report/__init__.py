"""Terminal tables, the CSV file and the HTML pages."""

PAGE_START = b'<!doctype html>\n<html lang="en" data-generator="bjax">'
