telos_embed(content_model src/html/content "model.bin")
