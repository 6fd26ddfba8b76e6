mod direct;
