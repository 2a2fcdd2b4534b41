grammar Probe;

start : 'λ' EOF;
