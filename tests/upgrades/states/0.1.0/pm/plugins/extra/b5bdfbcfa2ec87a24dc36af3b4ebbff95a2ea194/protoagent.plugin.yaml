id: extra
