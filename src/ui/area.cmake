telos_embed(dashboard_files src/ui/page "*.html" "*.css" "*.js" "*.svg")
