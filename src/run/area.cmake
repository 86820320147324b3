telos_embed(plugin_files plugins "*.md" "*.json")
